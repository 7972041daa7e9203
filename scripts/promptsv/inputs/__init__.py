"""Readers and checks for the files that users bring."""
