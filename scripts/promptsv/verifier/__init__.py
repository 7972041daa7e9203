"""Enroll and verify people one recording at a time, without the workflow or its corpus."""

from pathlib import Path

FALSE_ACCEPT_RATE = 0.01
ENGLISH = Path(__file__).parents[1] / "english"
