"""Universal background models: their training, and for GMM-UBM their frames, MLLT and MAP."""

import io
import math
from collections.abc import Buffer, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from kaldi_local import mllt
from kaldi_local.archives import entries, int_rows_bytes, matrix_bytes
from kaldi_local.errors import KaldiError
from kaldi_local.gaussians import Gaussians, read_mixtures
from kaldi_local.model import Transform, model_features
from kaldi_local.runner import In, run
from kaldi_local.statistics import Statistics, mixture_bytes
from kaldi_local.vad import speech_frames

_LEAST_FRAMES_A_GAUSSIAN = 20
_SPLITTING_FRAMES_A_GAUSSIAN = 40
_SPLITTING_ITERATIONS, _LEAST_FIRST_GAUSSIANS = 12, 8
_SELECTED_GAUSSIANS, _FRAMES_AN_ENTRY, _GAUSSIANS_A_PART = 6, 1000, 256
_ARRAYS = ("weights", "means", "variances")


def speech_features(static: np.ndarray, cepstra: int, transform: Transform = None) -> np.ndarray:
    """An HMM's features, of the frames that are loud enough to be speech. There is always one."""
    return model_features(static, cepstra, transform)[speech_frames(static[:, 0])]


@dataclass(frozen=True, eq=False)
class Gmm:
    gaussians: Gaussians  # of a single pdf
    cepstra: int
    transform: Transform = None

    def save(self, path: Path) -> None:
        optional = {} if self.transform is None else {"transform": self.transform}
        arrays: dict[str, Any] = {name: getattr(self.gaussians, name) for name in _ARRAYS}
        arrays |= optional
        np.savez(path, cepstra=self.cepstra, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            gaussians = Gaussians(*(stored[name] for name in _ARRAYS))
            return cls(gaussians, int(stored["cepstra"]), stored.get("transform"))

    def features(self, static: np.ndarray) -> np.ndarray:
        return speech_features(static, self.cepstra, self.transform)


def _model(gaussians: Gaussians) -> In:
    return In([b"\0B", mixture_bytes(gaussians)])


def _pieces(rows: np.ndarray, encode: Callable[[np.ndarray], bytes]) -> Iterator[Buffer]:
    starts = range(0, len(rows), _FRAMES_AN_ENTRY)
    return entries((n, encode(rows[n : n + _FRAMES_AN_ENTRY])) for n in starts)


def _select(gaussians: Gaussians, frames: np.ndarray) -> In:
    """The `--gselect` option. Kaldi takes a list whose ends are its length apart for a range."""
    rising = np.sort(gaussians.best(frames, _SELECTED_GAUSSIANS)[0], axis=1)
    return In(list(_pieces(rising, int_rows_bytes)), "--gselect=ark,s,cs:")


def _accumulate(command: Sequence[str | In], gaussians: Gaussians, frames: np.ndarray) -> bytes:
    return run([*command, _model(gaussians), In(_pieces(frames, matrix_bytes), "ark:"), "-"])


def _statistics(gaussians: Gaussians, frames: np.ndarray, selected: In) -> In:
    return In([_accumulate(("gmm-global-acc-stats", selected), gaussians, frames)])


def _reestimated(gaussians: Gaussians, statistics: Iterable[In], size: int = 0) -> Gaussians:
    """One EM step. Given a `size`, the heaviest Gaussians are then split to reach it."""
    # Otherwise the selection is used again, and removing a Gaussian would renumber it.
    options = f"--remove-low-count-gaussians={size > 0}", f"--mix-up={size}", "--perturb-factor=0.1"
    estimate: list[str | In] = ["gmm-global-est", *options, _model(gaussians), "-", "-"]
    model = run(["gmm-global-sum-accs", "-", *statistics], estimate)
    return read_mixtures(io.BytesIO(model.removeprefix(b"\0B")), 1)


def train_ubm(
    frames: np.ndarray, gaussians: int, iterations: int = 8, threads: int = 1
) -> Gaussians:
    """Grow a mixture on a sample of `frames` [frames, d], then refine it on more, and on all.

    It has fewer than `gaussians` components if the frames cannot support so many. Time grows with
    frames x gaussians, so pass a sample of a large corpus: a few hundred frames a Gaussian.
    """
    gaussians = min(gaussians, len(frames) // _LEAST_FRAMES_A_GAUSSIAN)
    if gaussians < 1:
        raise KaldiError(f"{len(frames)} frames are too few to train a background model.")
    stride = max(1, len(frames) // (gaussians * _SPLITTING_FRAMES_A_GAUSSIAN))
    sample = frames[::stride]
    first = max(gaussians // 2, min(gaussians, _LEAST_FIRST_GAUSSIANS))
    means = np.random.default_rng(0).choice(sample, first, replace=False)
    ubm = Gaussians(
        np.full(first, 1 / first), means, np.tile(sample.var(axis=0) + 1e-3, (first, 1))
    )
    sizes = np.linspace(first, 1.5 * gaussians, _SPLITTING_ITERATIONS).clip(max=gaussians)
    stages = [(sample, 1, round(size)) for size in sizes]
    stages += [(frames[::step], math.ceil(iterations / 2), 0) for step in (math.isqrt(stride), 1)]
    with ThreadPoolExecutor(threads) as pool:
        for own, steps, size in stages:
            # The parts follow the model's size, so that the sums do not depend on the threads.
            parts = np.array_split(own, math.ceil(gaussians / _GAUSSIANS_A_PART))
            selected = list(pool.map(partial(_select, ubm), parts))
            for _ in range(steps):
                ubm = _reestimated(ubm, pool.map(partial(_statistics, ubm), parts, selected), size)
    return ubm


def adapted_means(gaussians: Gaussians, frames: np.ndarray, tau: float) -> np.ndarray:
    """MAP adaptation to a speaker's frames."""
    command = ("gmm-global-acc-stats", "--update-flags=m", _select(gaussians, frames))
    return Statistics.parse(_accumulate(command, gaussians, frames)).map_means(gaussians.means, tau)


def with_mllt(gmm: Gmm, frames: np.ndarray) -> Gmm:
    """Go on training on the model's `frames`, and learn a transform of them."""
    selected = _select(gmm.gaussians, frames)
    for _ in range(mllt.ITERATIONS):
        command = ("gmm-acc-mllt-global", mllt.SAMPLING, selected)
        step = mllt.estimate_step([_accumulate(command, gmm.gaussians, frames)])
        frames, moved = frames @ step.T, gmm.gaussians.with_means(gmm.gaussians.means @ step.T)
        gaussians = _reestimated(moved, [_statistics(moved, frames, selected)])
        gmm = replace(gmm, gaussians=gaussians, transform=mllt.composed(step, gmm.transform))
    return gmm
