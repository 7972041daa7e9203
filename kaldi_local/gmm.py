"""Universal background models: their training, and for GMM-UBM their frames, MLLT and MAP."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from kaldi_local import mllt
from kaldi_local.archives import matrix_entries
from kaldi_local.errors import KaldiError
from kaldi_local.gaussians import Gaussians, read_mixtures
from kaldi_local.model import Transform, model_features
from kaldi_local.runner import In, run
from kaldi_local.selection import frame_archive, training_selection
from kaldi_local.statistics import Statistics, mixture_bytes
from kaldi_local.vad import speech_frames

_LEAST_FRAMES_A_GAUSSIAN = 20
_SPLITTING_FRAMES_A_GAUSSIAN = 40
_SPLITTING_ITERATIONS = 12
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


def _select(gaussians: Gaussians, frames: np.ndarray) -> In:
    return training_selection(_model(gaussians), len(gaussians.weights), frames)


def _accumulate(command: Sequence[str | In], gaussians: Gaussians, frames: np.ndarray) -> bytes:
    return run([*command, _model(gaussians), frame_archive(frames), "-"])


def _parsed(model: bytes) -> Gaussians:
    return read_mixtures(io.BytesIO(model.removeprefix(b"\0B")), 1)


def _reestimated(gaussians: Gaussians, frames: np.ndarray, selected: In) -> Gaussians:
    statistics = In([_accumulate(("gmm-global-acc-stats", selected), gaussians, frames)])
    # Removing a Gaussian would renumber those that were selected.
    keep = "--remove-low-count-gaussians=false"
    return _parsed(run(["gmm-global-est", keep, _model(gaussians), statistics, "-"]))


def train_ubm(frames: np.ndarray, gaussians: int, iterations: int = 8) -> Gaussians:
    """Grow a mixture on a sample of `frames` [frames, d], then refine it on all of them.

    It has fewer than `gaussians` components if the frames cannot support so many. Time grows with
    frames x gaussians, so pass a sample of a large corpus: a few hundred frames a Gaussian.
    """
    gaussians = min(gaussians, len(frames) // _LEAST_FRAMES_A_GAUSSIAN)
    if gaussians < 1:
        raise KaldiError(f"{len(frames)} frames are too few to train a background model.")
    sample = frames[:: max(1, len(frames) // (gaussians * _SPLITTING_FRAMES_A_GAUSSIAN))]
    # Kaldi rounds down the number that it adds in each iteration, so a small mixture cannot grow.
    initial = gaussians // 2 if gaussians >= _SPLITTING_ITERATIONS else gaussians
    model = run(
        [
            "gmm-global-init-from-feats",
            f"--num-gauss={gaussians}",
            f"--num-gauss-init={initial}",
            f"--num-iters={_SPLITTING_ITERATIONS}",
            f"--num-frames={len(sample)}",
            "--num-threads=1",
            In(matrix_entries([(0, sample)]), "ark:"),
            "-",
        ]
    )
    ubm = _parsed(model)
    for iteration in range(iterations):
        if iteration % 4 == 0:
            selected = _select(ubm, frames)
        ubm = _reestimated(ubm, frames, selected)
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
        gaussians = _reestimated(moved, frames, selected)
        gmm = replace(gmm, gaussians=gaussians, transform=mllt.composed(step, gmm.transform))
    return gmm
