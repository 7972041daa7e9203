"""Voice activity detection from the log energies of a recording's frames."""

import numpy as np

# In natural-log units, about 45 dB. Digital silence would otherwise make room noise look loud.
_DYNAMIC_RANGE = 10.0
_MARGIN_FRAMES = 4


def speech_frames(log_energy: np.ndarray) -> np.ndarray:
    """The louder of two energy clusters, widened to take in weak consonants and closures."""
    energy = np.maximum(log_energy, np.percentile(log_energy, 95) - _DYNAMIC_RANGE)
    threshold = energy.mean()
    for _ in range(5):
        loud = energy >= threshold
        if loud.all() or not loud.any():
            return np.ones(len(energy), bool)
        threshold = (energy[loud].mean() + energy[~loud].mean()) / 2
    widened = np.convolve(energy >= threshold, np.ones(2 * _MARGIN_FRAMES + 1))
    return widened[_MARGIN_FRAMES:-_MARGIN_FRAMES] > 0


def above_speech_level(log_energy: np.ndarray, level: float, loud_percentile: int) -> np.ndarray:
    """How far each frame lies above `level` of the way from the quiet frames to the loud ones.

    Stored networks are fed through this, so its values must not change.
    """
    frames = len(log_energy)
    quiet, loud = np.sort(log_energy)[[frames // 10, frames * loud_percentile // 100]]
    return log_energy - quiet - level * (loud - quiet)
