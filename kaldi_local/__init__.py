"""Everything that starts a Kaldi binary, and Kaldi's own formats."""
