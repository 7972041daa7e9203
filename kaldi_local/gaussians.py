"""Diagonal Gaussian mixtures and their likelihoods: a UBM, or one for each of an HMM's pdfs."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO, Self

import numpy as np

from kaldi_local.archives import read_exactly
from kaldi_local.errors import KaldiError

_FRAMES_AT_ONCE = 2048  # so that a long recording needs no array of frames x Gaussians


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The Gaussians of pdf p are rows offsets[p] to offsets[p + 1] of the other arrays."""

    weights: np.ndarray  # [gaussians]
    means: np.ndarray  # [gaussians, dimensions]
    variances: np.ndarray  # [gaussians, dimensions]
    splits: np.ndarray | None = None  # where each pdf after the first starts; a UBM has none

    STORED_AS = ("weights", "means", "variances", "splits")

    @cached_property
    def offsets(self) -> np.ndarray:
        """[pdfs + 1]"""
        return np.array([0, *(() if self.splits is None else self.splits), len(self.weights)])

    @cached_property
    def precisions(self) -> np.ndarray:
        return (1 / self.variances).astype(np.float32)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def with_means(self, means: np.ndarray) -> Self:
        return replace(self, means=means)

    @cached_property
    def log_peaks(self) -> np.ndarray:
        """[gaussians] log(weight x density) at the mean."""
        logs = np.log(self.precisions / (2 * np.pi)).sum(axis=1, dtype=np.float64)
        return np.log(self.weights) + 0.5 * logs

    @cached_property
    def coefficients(self) -> np.ndarray:
        """[gaussians, 2 d + 1]; times [x, 1, x squared] they give log(weight x density)."""
        linear = self.means * self.precisions
        constant = self.log_peaks - 0.5 * (linear * self.means).sum(axis=1, dtype=np.float64)
        return np.hstack([linear, constant[:, None], -0.5 * self.precisions], dtype=np.float32)

    def joint_log_likelihoods(self, features: np.ndarray) -> np.ndarray:
        """log(weight x density). [frames, d] -> [frames, gaussians]"""
        return expanded(features) @ self.coefficients.T

    def best(self, features: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's likeliest Gaussians and their joint log likelihoods, both [frames, top]."""
        shape = len(features), min(top, len(self.weights))
        best, logs = np.empty(shape, np.int32), np.empty(shape, np.float32)
        for start in range(0, len(features), _FRAMES_AT_ONCE // 8):
            part = slice(start, start + _FRAMES_AT_ONCE // 8)
            joint = self.joint_log_likelihoods(features[part])
            rows = np.arange(len(joint))
            # For a few Gaussians this is several times as fast as a partition.
            for rank in range(shape[1]):
                best[part, rank] = chosen = joint.argmax(axis=1)
                logs[part, rank] = joint[rows, chosen]
                joint[rows, chosen] = -np.inf
        return best, logs

    def _ranked(self, pdfs: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The pdfs of several Gaussians, and the coefficients of their first, second, and so on.

        With the largest pdfs first, each rank is one slice, so mixtures are summed without gathers.
        Also gives the number of pdfs in each rank.
        """
        sizes = self.sizes[pdfs]
        order = pdfs[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]]
        counts = (self.sizes[order] > np.arange(sizes.max())[:, None]).sum(axis=1).tolist()
        rows = np.concatenate([self.offsets[order[:n]] + rank for rank, n in enumerate(counts)])
        return order, self.coefficients[rows], counts

    @cached_property
    def _all_ranked(self) -> tuple[np.ndarray, np.ndarray, list[int]]:
        return self._ranked(np.arange(len(self.sizes)))

    @cached_property
    def _first_coefficients(self) -> np.ndarray:
        return np.ascontiguousarray(self.coefficients[self.offsets[:-1]].T)

    def log_likelihoods(self, features: np.ndarray, pdfs: np.ndarray | None = None) -> np.ndarray:
        """log P(frame | pdf), as `gmm-compute-likes` gives it. [frames, d] -> [frames, pdfs]

        Given `pdfs`, only their columns are meaningful.
        """
        result = np.zeros((len(features), len(self.sizes)), np.float32)
        mixtures, coefficients, counts = self._all_ranked if pdfs is None else self._ranked(pdfs)
        for start in range(0, len(features), _FRAMES_AT_ONCE):
            terms, part = (own[start : start + _FRAMES_AT_ONCE] for own in (features, result))
            terms = expanded(terms)
            if self.sizes.min() == 1:
                np.matmul(terms, self._first_coefficients, out=part)
            if len(mixtures):
                part[:, mixtures] = _mixed(coefficients @ terms.T, counts).T
        return result


def _mixed(joint: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    """[Gaussians by rank, frames] -> [their pdfs, frames]"""
    mixed, *later = np.split(joint, np.cumsum(counts[:-1]))
    peak = mixed.copy()
    for rank in later:
        np.maximum(peak[: len(rank)], rank, out=peak[: len(rank)])
    np.exp(mixed - peak, out=mixed)
    for rank in later:
        rank -= peak[: len(rank)]
        mixed[: len(rank)] += np.exp(rank, out=rank)
    return np.add(np.log(mixed, out=mixed), peak, out=mixed)


def expanded(features: np.ndarray) -> np.ndarray:
    """[x, 1, x squared] for each frame."""
    ones = np.ones((len(features), 1), np.float32)
    return np.hstack([features, ones, features * features], dtype=np.float32)


def _expect(file: IO[bytes], token: bytes) -> None:
    if read_exactly(file, len(token)) != token:
        raise KaldiError(f"A Kaldi model is damaged: expected {token.decode().split()[0]}.")


def _read_int(file: IO[bytes], token: bytes) -> int:
    _expect(file, token)
    return struct.unpack("<xi", read_exactly(file, 5))[0]


def _read_floats(file: IO[bytes], token: bytes) -> bytes:
    count = _read_int(file, token)
    if token.endswith(b"FM "):
        count *= _read_int(file, b"")
    return read_exactly(file, 4 * count)


def read_mixtures(file: IO[bytes], count: int) -> Gaussians:
    """Read consecutive binary `DiagGMM` objects."""
    weights, linear, precisions = [], [], []
    for _ in range(count):
        _read_floats(file, b"<DiagGMM> <GCONSTS> FV ")
        weights.append(_read_floats(file, b"<WEIGHTS> FV "))
        linear.append(_read_floats(file, b"<MEANS_INVVARS> FM "))
        precisions.append(_read_floats(file, b"<INV_VARS> FM "))
        _expect(file, b"</DiagGMM> ")
    offsets = np.cumsum([0, *map(len, weights)]) // 4

    def rows(parts: Sequence[bytes]) -> np.ndarray:
        return np.frombuffer(b"".join(parts), "<f4").reshape(offsets[-1], -1)

    # In double precision, so that inverting them again gives Kaldi's own numbers.
    variances = 1 / rows(precisions).astype(np.float64)
    splits = offsets[1:-1] if count > 1 else None
    return Gaussians(rows(weights)[:, 0], rows(linear) / rows(precisions), variances, splits)


def read_gaussians(file: IO[bytes]) -> Gaussians:
    """Read a binary `AmDiagGmm`, which kaldiio cannot."""
    _read_int(file, b"<DIMENSION> ")
    return read_mixtures(file, _read_int(file, b"<NUMPDFS> "))
