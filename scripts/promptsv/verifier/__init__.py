"""Enroll and verify people one recording at a time, without the workflow or its corpus."""

FALSE_ACCEPT_RATE = 0.01
