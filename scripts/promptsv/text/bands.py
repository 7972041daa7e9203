"""What the frame classifier sees: a smooth log spectrum, relative to that of the loud frames."""

from functools import cache

import numpy as np

BANDS = 32
CEPSTRA = 30  # enough for formants, and too few for pitch
_LIFTER = 22
_DEPTH = 9.0  # natural-log units below the speech, beyond which all silence looks alike


@cache
def _inverse_cosine_transform(mel_bins: int) -> np.ndarray:
    """Undoes Kaldi's liftering and DCT, for all cepstra but the first. [CEPSTRA - 1, BANDS]"""
    order = np.arange(1, CEPSTRA)[:, None]
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    cosines = np.cos(np.pi * order * (np.arange(BANDS) + 0.5) / BANDS)
    return (np.sqrt(2 / mel_bins) * cosines / lifter).astype(np.float32)


def log_spectrum(static: np.ndarray, mel_bins: int) -> np.ndarray:
    """Cepstra whose first is the log energy -> [frames, 1 + BANDS]: that energy, then its bands."""
    shape = static[:, 1:CEPSTRA] @ _inverse_cosine_transform(mel_bins)
    energy = static[:, :1]
    return np.hstack([energy, shape + energy - np.log(np.exp(shape).sum(axis=1, keepdims=True))])


def normalised(spectrum: np.ndarray) -> np.ndarray:
    """Remove the channel. Unlike the mean of all frames, this does not depend on the pauses."""
    energy = spectrum[:, 0]
    loud = spectrum[energy >= (np.sort(energy)[len(energy) * 9 // 10] + energy.mean()) / 2 - 1]
    return np.maximum(spectrum[:, 1:] - loud[:, 1:].mean(axis=0), -_DEPTH) / 3
