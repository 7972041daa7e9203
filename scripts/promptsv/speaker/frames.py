"""Align a recording's frames to classes, and sum them within each class (Baum-Welch statistics).

There are two alignments, whose errors differ. The DNN has learnt to tell, from degraded speech,
which Gaussian of a coarse UBM the clean frame belonged to, or that it was silence. The UBM is on
all cepstra, so its Gaussians also follow pitch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kaldi_local.features import with_deltas
from kaldi_local.gaussians import Gaussians
from promptsv.nnet.bands import log_spectrum, normalised
from promptsv.nnet.network import STRIDE, forward, probabilities, windows

DELTAS = 20  # Derivatives of the higher cepstra are mostly noise.
_UBM_SHARPNESS = 0.25  # Soft posteriors change less with the channel.


@dataclass(frozen=True, eq=False)
class Statistics:
    """counts [recordings, classes], and sums [recordings, classes, d] of whitened frames."""

    counts: np.ndarray
    sums: np.ndarray

    def __getitem__(self, which: np.ndarray | slice) -> Self:
        return type(self)(self.counts[which], self.sums[which])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        counts, sums = zip(*((part.counts, part.sums) for part in parts), strict=True)
        return cls(np.concatenate(counts), np.concatenate(sums))


def voice_features(static: np.ndarray) -> np.ndarray:
    """Cepstra less the recording's mean, and the derivatives of the first few."""
    return with_deltas(static, order=1)[:, : static.shape[1] + DELTAS]


@dataclass(frozen=True, eq=False)
class FrameAligner:
    mel_bins: int
    network: list[np.ndarray]  # its last class is silence
    ubm: Gaussians | None

    STORED_AS = ("mel_bins", "network", "timbres")

    def posteriors(self, static: np.ndarray, features: np.ndarray) -> list[np.ndarray]:
        """DNN and UBM posteriors, each [frames, classes]. A row sums to the chance of speech."""
        dnn = dnn_posteriors(self.network, static, self.mel_bins)
        if self.ubm is None:
            return [dnn]
        ubm = self.ubm.joint_log_likelihoods(features) * _UBM_SHARPNESS
        ubm = probabilities(ubm - ubm.max(axis=1, keepdims=True))
        ubm *= (dnn.sum(axis=1) / ubm.sum(axis=1))[:, None]
        return [dnn, ubm]


def dnn_posteriors(network: Sequence[np.ndarray], static: np.ndarray, mel_bins: int) -> np.ndarray:
    """[frames, classes], without silence."""
    log_posteriors = forward(network, windows(normalised(log_spectrum(static, mel_bins))))
    return probabilities(log_posteriors[:, :-1]).repeat(STRIDE, axis=0)[: len(static)]


@dataclass(frozen=True, eq=False)
class Whitening:
    """Gives each class's frames zero mean and unit covariance."""

    means: np.ndarray  # [classes, d]
    matrices: np.ndarray  # [classes, d, d]

    STORED_AS = ("means", "matrices")

    def statistics(self, features: np.ndarray, posteriors: np.ndarray) -> Statistics:
        counts = posteriors.sum(axis=0)
        centred = posteriors.T @ features - counts[:, None] * self.means
        return Statistics(counts[None], (centred[:, None] @ self.matrices)[None, :, 0])


@dataclass(frozen=True, eq=False)
class FrameModel:
    """All that is learnt without knowing who speaks."""

    aligner: FrameAligner
    whitenings: list[Whitening]

    STORED_AS = ("sorter", "whitenings")

    def statistics(self, static: np.ndarray) -> list[Statistics]:
        """One recording's statistics, for each set of classes."""
        features = voice_features(static)
        sets = zip(self.whitenings, self.aligner.posteriors(static, features), strict=True)
        return [whitening.statistics(features, posteriors) for whitening, posteriors in sets]
