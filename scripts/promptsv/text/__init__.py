"""The `text` system: was this prompt said, all of it and nothing else?"""
