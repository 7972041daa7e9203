"""The function behind each workflow rule."""
