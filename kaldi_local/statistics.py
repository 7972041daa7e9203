"""What adaptation needs to know of a speaker's frames, as Kaldi accumulates it."""

import io
import struct
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from kaldi_local.archives import matrix_bytes, read_matrix
from kaldi_local.gaussians import Gaussians


@dataclass(frozen=True)
class Statistics:
    counts: np.ndarray  # [gaussians] the sum of posteriors
    sums: np.ndarray  # [gaussians, dimensions] the sum of posterior x frame

    @classmethod
    def parse(cls, accumulators: bytes) -> Self:
        """From the output of `gmm-acc-stats-ali` or `gmm-global-acc-stats`."""

        def field(token: bytes) -> np.ndarray:
            parts = accumulators.split(token)[1:]
            return np.concatenate([read_matrix(io.BytesIO(b"\0B" + part)) for part in parts])

        return cls(field(b"<OCCUPANCY> "), field(b"<MEANACCS> "))

    def map_means(self, prior: np.ndarray, tau: float) -> np.ndarray:
        """The update of `gmm-adapt-map`, for priors that it cannot be given."""
        return ((tau * prior + self.sums) / (tau + self.counts[:, None])).astype(np.float32)


def mixture_bytes(gaussians: Gaussians) -> bytes:
    """Consecutive binary `DiagGMM` objects. Kaldi works out their constants when it reads them."""
    linear, parts = gaussians.means * gaussians.precisions, []
    for start, stop in pairwise(gaussians.offsets.tolist()):
        parts += [
            b"<DiagGMM> <WEIGHTS> FV " + struct.pack("<bi", 4, stop - start),
            gaussians.weights[start:stop].astype("<f4").tobytes(),
            b"<MEANS_INVVARS> " + matrix_bytes(linear[start:stop])[2:],
            b"<INV_VARS> " + matrix_bytes(gaussians.precisions[start:stop])[2:],
            b"</DiagGMM> ",
        ]
    return b"".join(parts)
