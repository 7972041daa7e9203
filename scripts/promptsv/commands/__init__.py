"""The commands of `promptsv`. Each imports what it needs when called, to keep start-up short."""
