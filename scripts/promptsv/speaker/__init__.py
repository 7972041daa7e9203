"""The `speaker` system: is it this voice?"""
