"""GMM-UBM ratios on each frame's best background Gaussians, for many speaker models at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kaldi_local.gaussians import Gaussians
from promptsv.scoring.by_state import ByState
from promptsv.scoring.rescoring import ScoredPath, log_sum_exp, mean_shifts


@dataclass(frozen=True)
class SelectedFrames(ScoredPath):
    """`pdfs` [frames x top] are each frame's best Gaussians."""

    log_posteriors: np.ndarray  # [frames, top], among those Gaussians

    @classmethod
    def of(
        cls, key: int, features: np.ndarray, models: np.ndarray, gaussians: Gaussians, top: int
    ) -> Self:
        best, logs = gaussians.best(features, top)
        logs -= logs[:, :1].copy()
        return cls(key, features, best.ravel(), models, logs - log_sum_exp(logs.T)[:, None])


def mean_ratios(
    gaussians: Gaussians, means: np.ndarray, tests: Sequence[SelectedFrames]
) -> np.ndarray:
    """The mean over frames of log P(frame | speaker) - log P(frame | UBM). -> [tests, models]"""
    from promptsv.scoring.mixing import mix

    x = np.concatenate([test.features for test in tests])
    x = np.hstack([x, np.ones((len(x), 1), np.float32)])
    grouped = ByState.of(np.concatenate([test.pdfs for test in tests]))
    top = len(grouped.order) // len(x)
    ratios = np.empty((len(grouped.order), len(means)), np.float32)
    for gaussian, run in grouped.runs.items():
        (shifts,) = mean_shifts(gaussians, slice(gaussian, gaussian + 1), means)
        np.matmul(x[grouped.order[run] // top], shifts.T, out=ratios[run])
    ends = np.cumsum([len(test.pdfs) for test in tests])
    scores = []
    for test, places in zip(tests, np.split(grouped.places, ends[:-1]), strict=True):
        frames = np.empty((len(test.features), len(means)), np.float32)
        mix(ratios, places.reshape(-1, top), test.log_posteriors, frames)
        scores.append(frames.mean(axis=0))
    return np.array(scores)
