"""The channel half of joint factor analysis: a recording's class means are speaker + U x."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from promptsv.speaker.frames import Statistics
from promptsv.speaker.vectors import group_sums, unit

RANK = 100
_RECORDINGS_A_FACTOR = 8
_FRAME_WEIGHT = 0.3  # Neighbouring frames are not independent.
_RELEVANCE = 10  # frames at which a class's mean says as much of the speaker as of chance
_COUNT_FLOOR = 2
_SPARE_DIRECTIONS = 20
_COVARIANCES = 200  # They are slow to work out and only summed, so a sample stands for all.
_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Eigenchannels:
    centre: np.ndarray  # [classes, d]
    loadings: np.ndarray  # U: [classes, d, rank]

    STORED_AS = ("centre", "loadings")

    @cached_property
    def _grams(self) -> np.ndarray:
        return (self.loadings.mT @ self.loadings).reshape(len(self.loadings), -1)

    def _posterior(self, counts: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Precision [n, rank, rank] of each recording's x, and precision x mean [n, rank, 1]."""
        rank = self.loadings.shape[2]
        precision = (counts @ self._grams).reshape(-1, rank, rank) + np.eye(rank, dtype=np.float32)
        return precision, (sums.reshape(len(sums), -1) @ self.loadings.reshape(-1, rank))[..., None]

    def supervectors(self, statistics: Statistics) -> np.ndarray:
        """Unit vectors [n, classes x d] of what is left without the likeliest channel."""
        counts = statistics.counts[..., None]
        sums = statistics.sums - counts * self.centre
        # The unknown speaker is integrated out, which limits what one class says of the channel.
        weights = _FRAME_WEIGHT * _RELEVANCE / (counts + _RELEVANCE)
        factors = np.linalg.solve(*self._posterior((weights * counts)[..., 0], weights * sums))
        shifts = factors[..., 0] @ self.loadings.reshape(-1, factors.shape[1]).T
        sums -= counts * shifts.reshape(sums.shape)
        return unit((sums / np.sqrt(counts + _COUNT_FLOOR)).reshape(len(sums), -1))

    @classmethod
    def fit(cls, statistics: Statistics, speakers: np.ndarray) -> Self:
        """Principal directions in which a speaker's recordings differ, then one step of EM."""
        counts = statistics.counts[..., None]
        centre = statistics.sums.sum(axis=0) / counts.sum(axis=0)
        sums = statistics.sums - counts * centre
        voices = group_sums(sums, speakers) / (group_sums(counts, speakers) + _RELEVANCE)
        sums -= counts * voices[speakers]

        rank = min(RANK, sums[0].size // 8, max(1, len(sums) // _RECORDINGS_A_FACTOR))
        usual = counts.mean(axis=0)
        offsets = sums * (np.sqrt(usual) / (counts + 0.3 * usual))
        directions = _principal(offsets.reshape(len(sums), -1), rank).reshape(*centre.shape, rank)
        first = cls(centre, directions / np.sqrt(usual)[..., None])
        return cls(centre, first._reestimated_loadings(statistics.counts, sums))

    def _reestimated_loadings(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        classes, _, rank = self.loadings.shape
        factors = np.empty((len(sums), rank), np.float32)
        by_class, overall = np.zeros((classes, rank, rank)), np.zeros((rank, rank))
        stride = 1 + len(sums) // _COVARIANCES
        for start in range(0, len(sums), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            precision, projected = self._posterior(
                _FRAME_WEIGHT * counts[part], _FRAME_WEIGHT * sums[part]
            )
            means = np.linalg.solve(precision, projected)
            moments = means * means.mT
            moments[::stride] += stride * np.linalg.inv(precision[::stride])
            factors[part] = means[..., 0]
            by_class += np.tensordot(counts[part].T, moments, 1)
            overall += moments.sum(axis=0)
        crossed = (sums.reshape(len(sums), -1).T @ factors).reshape(self.loadings.shape)
        loadings = np.linalg.solve(by_class, crossed.mT).mT
        return (loadings @ np.linalg.cholesky(overall / len(sums))).astype(np.float32)


def _principal(rows: np.ndarray, rank: int) -> np.ndarray:
    """[d, rank]: principal directions times their deviations, by subspace iteration."""
    size = (rows.shape[1], rank + _SPARE_DIRECTIONS)
    basis = np.random.default_rng(0).standard_normal(size, np.float32)
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ (rows @ basis)).Q
    projected = rows @ basis
    variances, rotation = np.linalg.eigh(projected.T @ projected / len(rows))
    return basis @ rotation[:, -rank:] * np.sqrt(np.maximum(variances[-rank:], 1e-9))
