"""The one error that this package raises."""


class KaldiError(Exception):
    """A Kaldi program is missing, failed, hung or lost some of its input."""
