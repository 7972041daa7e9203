"""Align a recording's frames to classes, and sum them within each class (Baum-Welch statistics).

There are two alignments, whose errors differ. The DNN has learnt to tell, from degraded speech,
which Gaussian of a coarse UBM the clean frame belonged to, or that it was silence. The UBM is on
all cepstra, so its Gaussians also follow pitch.
"""

from dataclasses import dataclass

import numpy as np

from kaldi_local.features import with_deltas
from kaldi_local.gaussians import Gaussians
from promptsv.nnet.bands import log_spectrum, normalised
from promptsv.nnet.network import STRIDE, forward, probabilities, windows

DELTAS = 20  # Derivatives of the higher cepstra are mostly noise.
_UBM_SHARPNESS = 0.25  # Soft posteriors change less with the channel.

type Statistics = np.ndarray  # [..., classes, 1 + d]: a count, then the sum of whitened frames


def voice_features(static: np.ndarray) -> np.ndarray:
    """Cepstra less the recording's mean, and the derivatives of the first few."""
    return with_deltas(static, order=1)[:, : static.shape[1] + DELTAS]


@dataclass(frozen=True, eq=False)
class FrameAligner:
    mel_bins: int
    network: list[np.ndarray]  # its last class is silence
    ubm: Gaussians | None = None

    STORED_AS = ("mel_bins", "network", "timbres")

    def posteriors(self, static: np.ndarray, features: np.ndarray) -> list[np.ndarray]:
        """DNN and UBM posteriors, each [frames, classes]. A row sums to the chance of speech."""
        logs = forward(self.network, windows(normalised(log_spectrum(static, self.mel_bins))))
        dnn = probabilities(logs[:, :-1]).repeat(STRIDE, axis=0)[: len(static)]
        if self.ubm is None:
            return [dnn]
        ubm = self.ubm.joint_log_likelihoods(features) * _UBM_SHARPNESS
        ubm = probabilities(ubm - ubm.max(axis=1, keepdims=True))
        ubm *= (dnn.sum(axis=1) / ubm.sum(axis=1))[:, None]
        return [dnn, ubm]


@dataclass(frozen=True, eq=False)
class Whitening:
    """Gives each class's frames zero mean and unit covariance."""

    means: np.ndarray  # [classes, d]
    matrices: np.ndarray  # [classes, d, d]

    STORED_AS = ("means", "matrices")

    def statistics(self, features: np.ndarray, posteriors: np.ndarray) -> Statistics:
        counts = posteriors.sum(axis=0)[:, None]
        centred = posteriors.T @ features - counts * self.means
        return np.hstack([counts, (centred[:, None] @ self.matrices)[:, 0]])


@dataclass(frozen=True, eq=False)
class FrameModel:
    """All that is learnt without knowing who speaks."""

    aligner: FrameAligner
    whitenings: list[Whitening]

    STORED_AS = ("sorter", "whitenings")

    def statistics(self, static: np.ndarray) -> list[Statistics]:
        """One recording's statistics, for each alignment."""
        features = voice_features(static)
        sets = zip(self.whitenings, self.aligner.posteriors(static, features), strict=True)
        return [whitening.statistics(features, posteriors) for whitening, posteriors in sets]
