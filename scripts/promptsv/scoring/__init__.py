"""What the scoring methods share."""
