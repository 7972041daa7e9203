"""Scoring methods, one module each. `scoring: NAME` in the config names the module."""
