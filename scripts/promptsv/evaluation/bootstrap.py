"""Confidence intervals, by drawing speakers with replacement.

Trials that share a speaker are not independent, so speakers are drawn, not trials. Scores are
first counted by pair of speakers and score bin; a replicate is then a weighted sum of those
counts, whatever the number of trials.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np

from promptsv.evaluation.speakers import Speakers

REPLICATES, CONFIDENCE, MIN_SPEAKERS = 1000, 0.95, 5
# More speakers are drawn in this many bundles, which are as independent as the speakers are.
_MOST_DRAWN = 1000
_CELLS_AT_ONCE = 64  # so that their weights stay in the processor's cache


@dataclass(frozen=True)
class Estimate:
    """A figure and its confidence interval, where there is one."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, draws: np.ndarray) -> Self:
        """From the sample's figure and each replicate's, which is NaN if it drew an empty class."""
        defined = draws[1:][~np.isnan(draws[1:])]
        tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
        ends = np.quantile(defined, tails, method="closest_observation") if len(defined) else ()
        return cls(float(draws[0]), *map(float, ends))


@lru_cache(8)
def draw_speakers(count: int) -> np.ndarray:
    """How often each speaker is drawn: [speakers, 1 + REPLICATES].

    Column 0 is the sample itself. The seed is fixed, so all systems meet the same draws.
    """
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), REPLICATES)
    return np.ascontiguousarray(np.vstack([np.ones(count), draws]).T, np.float32)


class Bootstrap:
    """The replicates of some trials of a list. `targets` are those of them that should pass."""

    def __init__(self, speakers: Speakers, trials: np.ndarray, targets: np.ndarray) -> None:
        present = np.zeros(len(speakers.names), bool)
        present[speakers.model[trials]] = present[speakers.test[trials]] = True
        self._speakers, self._row = speakers, (np.cumsum(present, dtype=np.int32) - 1) % _MOST_DRAWN
        draws = draw_speakers(min(int(present.sum()), _MOST_DRAWN))
        # Models that stand in for speakers may all be one person, and their intervals too narrow.
        if not speakers.known or len(np.unique(speakers.model[targets])) < MIN_SPEAKERS:
            draws = draws[:, :1]
        self._draws = np.vstack([draws, np.ones_like(draws[0])])  # which stands for no one else

    def resample(
        self, classes: Sequence[np.ndarray], scores: np.ndarray, thresholds: np.ndarray
    ) -> np.ndarray:
        """Each draw's share of each class that scores below each threshold.

        [classes, draws, thresholds]. A class is some places in the list; the last threshold is inf.
        """
        below = np.empty((len(classes), len(thresholds), self._draws.shape[1]))
        for trials, own in zip(classes, below, strict=True):
            bins = np.searchsorted(thresholds, scores[trials], "right")
            rows, draws = len(self._draws), self._draws
            cells, counts = np.unique(bins * rows**2 + self._pairs(trials), return_counts=True)
            bins, model, test = np.unravel_index(cells, (len(thresholds), rows, rows))
            counts, total = counts.astype(np.float32), np.zeros(draws.shape[1])
            edges = bins.searchsorted(range(len(thresholds) + 1)).tolist()
            for number, (start, end) in enumerate(pairwise(edges)):
                for first in range(start, end, _CELLS_AT_ONCE):
                    part = slice(first, min(first + _CELLS_AT_ONCE, end))
                    total += counts[part] @ (draws.take(model[part], 0) * draws.take(test[part], 0))
                own[number] = total
            own /= np.where(total, total, np.nan)
        return below.swapaxes(1, 2)

    def mean(self, trials: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each draw's, of one value for each of these trials."""
        pairs, draws, rows = self._pairs(trials), self._draws, len(self._draws)
        by_pair = (np.bincount(pairs, own, rows**2).reshape(rows, rows) for own in (values, None))
        total, count = (np.sum(draws * (own @ draws), axis=0) for own in by_pair)
        return total / np.where(count, count, np.nan)

    def _pairs(self, trials: np.ndarray) -> np.ndarray:
        """A trial counts once for each draw of its speaker, or of each of its two speakers."""
        model, test = (self._row[of[trials]] for of in (self._speakers.model, self._speakers.test))
        return model * (rows := len(self._draws)) + np.where(model == test, rows - 1, test)


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float | None:
    """Two-sided: twice the share of replicates whose difference lies at or across zero.

    The sample counts as one of them, so that no number of replicates claims certainty.
    """
    differences = (first - second)[1:].round(10)  # so that equal figures tie
    differences = differences[~np.isnan(differences)]
    if len(differences) == 0:
        return None
    rarer = min(np.sum(differences <= 0), np.sum(differences >= 0))
    return min(1.0, 2 * float(rarer + 1) / (len(differences) + 1))


def paired_ratio(first: np.ndarray, second: np.ndarray) -> Estimate:
    """First over second, for two systems' figures under the same draws. Equal figures give 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return Estimate.of(np.where(first == second, 1, first / second))
