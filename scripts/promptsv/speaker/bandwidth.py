"""Whether a recording is wideband or narrow-band, and narrow-band copies of one."""

from enum import StrEnum

import numpy as np

from kaldi_local.features import FrontEnd
from promptsv.audio.reading import conform
from promptsv.learning.augment import degrade, telephone_line

NARROW_FRONT_END = FrontEnd(8000, 48, 36)
_LEAST_WIDE_RATE = 11_000
_SIZE, _MOST_BLOCKS = 256, 400
_BELOW_HERTZ, _ABOVE_HERTZ = (2400, 3400), (4400, 5400)
_CLIFF_DECIBELS = 36


class Band(StrEnum):
    """WIDE is all that the background has, so at 8 kHz it is the only band."""

    WIDE = "wide"
    NARROW = "narrow"


def bands_at(rate: int) -> list[Band]:
    return list(Band) if rate >= _LEAST_WIDE_RATE else [Band.WIDE]


def band_of(samples: np.ndarray, rate: int) -> Band:
    """A file's own rate does not tell: browsers send telephone speech at 48 kHz."""
    is_narrow = rate >= _LEAST_WIDE_RATE and _treble_drop(samples, rate) > _CLIFF_DECIBELS
    return Band.NARROW if is_narrow else Band.WIDE


def _treble_drop(samples: np.ndarray, rate: int) -> float:
    """By how many decibels the spectrum falls from below 4 kHz to above it."""
    blocks = samples[: len(samples) // _SIZE * _SIZE].reshape(-1, _SIZE)
    blocks = blocks[:: 1 + len(blocks) // _MOST_BLOCKS] * np.blackman(_SIZE).astype(np.float32)
    spectra, hertz = np.fft.rfft(blocks, norm="ortho"), np.fft.rfftfreq(_SIZE, 1 / rate)
    below, above = (
        np.mean(np.abs(spectra[:, (low <= hertz) & (hertz <= high)]) ** 2, axis=1) + 1e-20
        for low, high in (_BELOW_HERTZ, _ABOVE_HERTZ)
    )
    # A median over the louder blocks, so that a click or a clipped peak does not decide.
    loud = below >= np.quantile(below, 0.7)
    return float(np.median(10 * np.log10(below[loud] / above[loud])))


def narrow_copy(samples: np.ndarray, rate: int, by_telephone: bool = False) -> np.ndarray:
    """At 8 kHz: plain, or through a typical telephone line."""
    narrow = conform(samples, rate, NARROW_FRONT_END.rate)
    return telephone_line(narrow, NARROW_FRONT_END.rate, None) if by_telephone else narrow


def narrow_copies(samples: np.ndarray, rate: int, key: int) -> list[np.ndarray]:
    """Of a background recording: plain, through a random line, and through a room first."""
    plain, rate, rng = narrow_copy(samples, rate), NARROW_FRONT_END.rate, np.random.default_rng(key)
    return [plain, *(telephone_line(own, rate, rng) for own in (plain, degrade(plain, rate, rng)))]
