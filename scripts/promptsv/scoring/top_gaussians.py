"""GMM-UBM ratios on each frame's best background Gaussians, for many speaker models at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kaldi_local.gaussians import Gaussians, expanded
from promptsv.scoring.by_state import ByState
from promptsv.scoring.rescoring import ScoredPath, mean_shifts

_FRAMES_AT_ONCE = 512
_LARGEST_LOG_RATIO = 80  # what single precision can hold


@dataclass(frozen=True)
class SelectedFrames(ScoredPath):
    """`pdfs` and `posteriors` are [frames x top]: each frame's best Gaussians and their shares."""

    posteriors: np.ndarray

    @classmethod
    def of(
        cls, key: int, features: np.ndarray, models: np.ndarray, gaussians: Gaussians, top: int
    ) -> Self:
        shape = len(features), min(top, len(gaussians.weights))
        best, logs = np.empty(shape, np.int32), np.empty(shape, np.float32)
        for start in range(0, len(features), _FRAMES_AT_ONCE):
            part = slice(start, start + _FRAMES_AT_ONCE)
            joint = expanded(features[part]) @ gaussians.coefficients.T
            rows = np.arange(len(joint))
            # For a few Gaussians this is several times as fast as a partition.
            for rank in range(shape[1]):
                best[part, rank] = chosen = joint.argmax(axis=1)
                logs[part, rank] = joint[rows, chosen]
                joint[rows, chosen] = -np.inf
        shares = np.exp(logs - logs[:, :1])
        shares /= shares.sum(axis=1, keepdims=True)
        return cls(key, features, best.ravel(), models, shares.ravel())


def mean_ratios(
    gaussians: Gaussians, means: np.ndarray, tests: Sequence[SelectedFrames]
) -> np.ndarray:
    """The mean over frames of log P(frame | speaker) - log P(frame | UBM). -> [tests, models]"""
    from scipy.sparse import csr_array

    x = np.concatenate([test.features for test in tests])
    x = np.hstack([x, np.ones((len(x), 1), np.float32)])
    grouped = ByState.of(np.concatenate([test.pdfs for test in tests]))
    top = len(grouped.order) // len(x)
    ratios = np.empty((len(grouped.order), len(means)), np.float32)
    for gaussian, run in grouped.runs.items():
        (shifts,) = mean_shifts(gaussians, slice(gaussian, gaussian + 1), means)
        logs = np.matmul(x[grouped.order[run] // top], shifts.T, out=ratios[run])
        np.exp(logs.clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO, out=logs), out=logs)
    posteriors = np.concatenate([test.posteriors for test in tests])
    by_frame = (
        csr_array((posteriors, grouped.places, np.arange(0, len(grouped.order) + 1, top))) @ ratios
    )
    ends = np.cumsum([len(test.features) for test in tests])
    return np.array(
        [own.mean(axis=0) for own in np.split(np.log(by_frame, out=by_frame), ends[:-1])]
    )
