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
_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Eigenchannels:
    centre: np.ndarray  # [classes, d]
    loadings: np.ndarray  # U: [classes, d, rank]

    STORED_AS = ("centre", "loadings")

    @cached_property
    def _grams(self) -> np.ndarray:
        return (self.loadings.mT @ self.loadings).reshape(len(self.loadings), -1)

    def _precisions(self, counts: np.ndarray) -> np.ndarray:
        """[n, rank, rank] of the posterior of each recording's x."""
        rank = self.loadings.shape[2]
        return (counts[..., 0] @ self._grams).reshape(-1, rank, rank) + np.eye(rank, dtype="f4")

    def _factors(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """[n, rank] the means of those posteriors."""
        projected = sums.reshape(len(sums), -1) @ self.loadings.reshape(sums[0].size, -1)
        for start in range(0, len(sums), _AT_ONCE):
            part = projected[start : start + _AT_ONCE, :, None]
            part[:] = np.linalg.solve(self._precisions(counts[start : start + _AT_ONCE]), part)
        return projected

    def supervectors(self, statistics: Statistics) -> np.ndarray:
        """Unit vectors [n, classes x d] of what is left without the likeliest channel."""
        counts = statistics[..., :1]
        sums = statistics[..., 1:] - counts * self.centre
        # The unknown speaker is integrated out, which limits what one class says of the channel.
        weights = _FRAME_WEIGHT * _RELEVANCE / (counts + _RELEVANCE)
        factors = self._factors(weights * counts, weights * sums)
        sums -= counts * (factors @ self.loadings.reshape(sums[0].size, -1).T).reshape(sums.shape)
        return unit((sums / np.sqrt(counts + _COUNT_FLOOR)).reshape(len(sums), -1))

    @classmethod
    def fit(cls, statistics: Statistics, speakers: np.ndarray) -> Self:
        """Principal directions in which a speaker's recordings differ, then one step of EM."""
        counts = statistics[..., :1]
        centre = statistics[..., 1:].sum(axis=0) / counts.sum(axis=0)
        sums = statistics[..., 1:] - counts * centre
        voices = group_sums(sums, speakers) / (group_sums(counts, speakers) + _RELEVANCE)
        sums -= counts * voices[speakers]

        rank = min(RANK, sums[0].size // 8, max(1, len(sums) // _RECORDINGS_A_FACTOR))
        usual = counts.mean(axis=0)
        offsets = sums * (np.sqrt(usual) / (counts + 0.3 * usual))
        directions = _principal(offsets.reshape(len(sums), -1), rank).reshape(*centre.shape, rank)
        first = cls(centre, directions / np.sqrt(usual)[..., None])
        return cls(centre, first._reestimated_loadings(counts, sums))

    def _reestimated_loadings(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        factors = self._factors(_FRAME_WEIGHT * counts, _FRAME_WEIGHT * sums)
        some = counts[:: 1 + len(sums) // _COVARIANCES]
        covariances = len(sums) / len(some) * np.linalg.inv(self._precisions(_FRAME_WEIGHT * some))
        by_class = np.array([(factors * own).T @ factors for own in counts.swapaxes(0, 1)])
        by_class += np.tensordot(some[..., 0].T, covariances, 1)
        overall = factors.T @ factors + covariances.sum(axis=0)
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
