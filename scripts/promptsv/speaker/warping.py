"""Other voices from the same speech: cepstra with the frequency axis stretched."""

import numpy as np

from kaldi_local.features import FrontEnd

_LIFTER = 22
_LOWEST_HERTZ = 20
_KNEE = 0.75  # Above this share of the band the stretch eases off, so that the band's edge stays.


def warp_matrix(factor: float, front_end: FrontEnd) -> np.ndarray:
    """cepstra @ matrix moves formants and harmonics to 1 / factor of their frequency."""
    rate, mel_bins, cepstra = front_end.rate, front_end.mel_bins, front_end.cepstra or 0
    edges = np.log1p(np.array([_LOWEST_HERTZ, rate / 2]) / 700)
    mels = np.linspace(edges[0], edges[1], mel_bins + 2)[1:-1]
    corners = np.array([0, _KNEE, 1]) * rate / 2
    sources = np.interp(700 * np.expm1(mels), corners, corners * [1, factor, 1])
    bins, order = np.arange(mel_bins), np.arange(1, cepstra)[:, None]

    def cosines(places: np.ndarray) -> np.ndarray:
        return np.sqrt(2 / mel_bins) * np.cos(np.pi * order * (places + 0.5) / mel_bins)

    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    read = cosines(np.interp(np.log1p(sources / 700), mels, bins)) / lifter
    matrix = np.eye(cepstra, dtype=np.float32)  # The first is the log energy, which stays.
    matrix[1:, 1:] = read @ (cosines(bins) * lifter).T
    return matrix
