"""Scores, each with the reason why its trial was rejected unscored, if it was."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from promptsv.errors import PromptsvError
from promptsv.rejection import REJECTING_SCORE


@dataclass(frozen=True, eq=False)
class Scores:
    score: np.ndarray  # [trials] float32
    rejection: np.ndarray  # [trials] a `Rejection`, or 0
    threshold: float = math.nan  # of a calibrated system

    @classmethod
    def of(
        cls, values: np.ndarray, rejection: np.ndarray | None = None, threshold: float = math.nan
    ) -> Self:
        """Give rejected trials the rejecting score, and keep all others above it."""
        rejection = np.zeros(len(values), np.int8) if rejection is None else rejection
        score = np.where(rejection, REJECTING_SCORE, np.maximum(values, REJECTING_SCORE + 1))
        if not np.isfinite(score).all():
            raise PromptsvError("A scoring method gave a trial neither a score nor a rejection.")
        return cls(score.astype(np.float32), rejection.astype(np.int8), threshold)

    def save(self, path: Path) -> None:
        np.savez(path, score=self.score, rejection=self.rejection, threshold=self.threshold)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as archive:
            return cls(archive["score"], archive["rejection"], float(archive["threshold"]))
