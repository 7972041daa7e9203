"""What is wrong with a recording, whoever speaks and whatever they say.

A spectrum is [frames, 1 + bands] of natural logs, as `log_spectrum` gives it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from promptsv.verifier.results import Reason

# Over tenths of a second, a band's log energy ranges by 1 to 2 in steady noise, by 3 to 4 in
# speech under noise that is as loud, and by 5 or more in other speech.
_RANGE_FRAMES, _STEADY_RANGE = 10, 2.2
# Digital silence lies this far below the loudest frame. A single word may seem steady without it.
_MUTED_DEPTH, _EDGE_FRAMES, _WORD_FRAMES = 14, 3, 50
# A band's log share varies by 0.2 to 0.3 in noise, and by 0.5 or more in speech that is not noisy.
_BLOCK_FRAMES, _LEAST_VARIATION, _LEAST_NOISY_VARIATION = 5, 0.42, 0.33
_LOUD_RANGE = 3
_TONE_DEPTH, _TONE_BANDS = 4, 2  # a tone has this few bands within this of its peak
_NEAR_PEAK, _CLIPPED_SHARE = 0.85, 0.01
# Loud speech has a kurtosis of about 3.5, a tone of 1.5, and a square wave of 1.
_CLIP_FRAME, _CLIPPED_KURTOSIS = 320, 2.15
# The RMS of unclipped speech stays below the first. Samples past the second are on another scale.
_FULL_LEVEL, _MOST_RINGING = 0.45, 3
_MOST_CREST = 10  # a clipped peak's power over that of the loud frames
_NOISY_DECIBELS, _CLEAR_DECIBELS = 20, 28


def _blocks(spectrum: np.ndarray, frames: int = _BLOCK_FRAMES) -> np.ndarray:
    return sliding_window_view(spectrum, frames, axis=0)[::frames].mean(axis=2)


def is_steady(spectrum: np.ndarray) -> bool:
    """The networks take any steady sound for speech, since they hear it without its level.

    A microphone that is switched on or off does not make its hiss vary.
    """
    heard = np.flatnonzero(spectrum[:, 0] > spectrum[:, 0].max() - _MUTED_DEPTH)
    unmuted = spectrum[heard[0] : heard[-1] + 1][_EDGE_FRAMES:-_EDGE_FRAMES]
    if _WORD_FRAMES <= len(unmuted) < len(spectrum) - 2 * _EDGE_FRAMES:
        spectrum = unmuted
    return bool(np.ptp(_blocks(spectrum, _RANGE_FRAMES), axis=0).mean() < _STEADY_RANGE)


def is_pulsed(spectrum: np.ndarray) -> bool:
    """Bursts of noise keep their spectral shape while they last, and beeps have a single peak."""
    blocks = _blocks(spectrum)
    energy, shape = blocks[:, 0], blocks[:, 1:] - blocks[:, :1]
    lesser = np.minimum(energy[1:], energy[:-1])
    loud = shape[np.flatnonzero(lesser >= np.quantile(lesser, 0.98) - _LOUD_RANGE)]
    variation = np.average(loud.std(axis=0), weights=np.exp(loud / 2).mean(axis=0))
    bands = (loud > loud.max(axis=1, keepdims=True) - _TONE_DEPTH).sum(axis=1)
    least = _LEAST_VARIATION if _contrast(spectrum) > _CLEAR_DECIBELS else _LEAST_NOISY_VARIATION
    return bool(variation < least or np.quantile(bands, 0.6) <= _TONE_BANDS)


def is_clipped(samples: np.ndarray) -> bool:
    """Whether the sound fills the whole scale, or did so before it was turned down.

    Mild clipping then shows as many samples near the peak. Resampling and codecs make those flat
    tops ring, but heavy clipping keeps its low kurtosis.
    """
    frames = sliding_window_view(samples, _CLIP_FRAME)[::_CLIP_FRAME].astype(np.float64)
    squares = (frames - frames.mean(axis=1, keepdims=True)) ** 2  # an offset is no sound
    power = squares.mean(axis=1)
    loud = squares[power >= np.quantile(power, 0.98) / 4]
    sizes = np.abs(samples - np.median(samples))
    peak = np.quantile(sizes, 0.9995)
    is_sound = peak**2 < _MOST_CREST * loud.mean()  # and not an offset that settles
    has_flat_tops = is_sound and np.mean(sizes > _NEAR_PEAK * peak) > _CLIPPED_SHARE
    is_squashed = np.mean(loud**2) < _CLIPPED_KURTOSIS * loud.mean() ** 2
    fills_scale = loud.mean() > _FULL_LEVEL**2 and peak < _MOST_RINGING
    return bool(fills_scale or has_flat_tops or is_squashed)


def damage(samples: np.ndarray, spectrum: np.ndarray) -> Reason | None:
    """What would keep even a right answer from passing."""
    if is_clipped(samples):
        return Reason.CLIPPED
    return Reason.TOO_NOISY if _contrast(spectrum) < _NOISY_DECIBELS else None


def _contrast(spectrum: np.ndarray) -> float:
    """The decibels from a recording's quiet moments to its loud ones."""
    quiet, loud = np.quantile(_blocks(spectrum)[:, 0], [0.03, 0.97])
    return float(10 * np.log10(np.e) * (loud - quiet))
