"""Speech and pauses, told apart by their energy."""

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.vad import speech_frames

_LONGEST_FRAMES, _KEPT_FRAMES = 150, 40  # a longer pause keeps this much at either end
_SMOOTHED_FRAMES, _LOUDEST_FRAMES = 5, 50
_SPEECH_LEVEL = 0.4  # of the way from the quiet frames' level to the loudest ones'
_RANGE_DECIBELS, _MUTED_DECIBELS = 60, 75


def _frames(samples: np.ndarray, rate: int) -> np.ndarray:
    step = rate // FRAMES_PER_SECOND
    return samples[: len(samples) // step * step].reshape(-1, step)


def loud_frames(samples: np.ndarray, rate: int) -> np.ndarray:
    """By the energy of 30 ms, which is about that of Kaldi's window."""
    energy = np.convolve(_frames(samples, rate).var(axis=1), np.ones(3), "valid")
    return speech_frames(np.log(energy + 1e-20))


def without_long_pauses(samples: np.ndarray, rate: int) -> np.ndarray:
    """They would shift the mean that is taken off a recording's features."""
    frames = _frames(samples, rate)
    if len(frames) <= _LONGEST_FRAMES:
        return samples
    changes = np.diff(frames)  # which leave out rumble
    energy = np.einsum("fs,fs->f", changes, changes)
    level = 10 * np.log10(np.convolve(energy, np.ones(_SMOOTHED_FRAMES), "same") + 1e-20)
    ranked = np.sort(level)
    loud = ranked[-_LOUDEST_FRAMES]
    quiet = max(ranked[len(ranked) // 10], loud - _RANGE_DECIBELS)
    speech = np.flatnonzero(level >= quiet + _SPEECH_LEVEL * (loud - quiet))
    starts, stops = np.append(0, speech + 1), np.append(speech, len(frames))
    is_long, kept = stops - starts > _LONGEST_FRAMES, np.ones(len(frames), bool)
    for start, stop in zip(starts[is_long], stops[is_long], strict=True):
        kept[start:stop] = level[start:stop] > loud - _MUTED_DECIBELS
        kept[start and start + _KEPT_FRAMES : stop - _KEPT_FRAMES * (stop < len(frames))] = False
    return frames[kept].ravel() if is_long.any() else samples
