"""The background model of GMM-UBM: one mixture, the frames that it sees, MLLT and MAP."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from kaldi_local import mllt
from kaldi_local.gaussians import Gaussians, read_mixtures
from kaldi_local.model import Transform, model_features
from kaldi_local.runner import In, run
from kaldi_local.seeding import speech_frames
from kaldi_local.selection import frame_archive, training_selection
from kaldi_local.statistics import Statistics, mixture_bytes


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
        arrays: dict[str, Any] = asdict(self.gaussians) | optional
        np.savez(path, cepstra=self.cepstra, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            gaussians = Gaussians(*(stored[field.name] for field in fields(Gaussians)))
            return cls(gaussians, int(stored["cepstra"]), stored.get("transform"))

    def features(self, static: np.ndarray) -> np.ndarray:
        return speech_features(static, self.cepstra, self.transform)


def _model(gaussians: Gaussians) -> In:
    return In([b"\0B", mixture_bytes(gaussians)])


def _select(gaussians: Gaussians, frames: np.ndarray) -> In:
    return training_selection(_model(gaussians), len(gaussians.weights), frames)


def _accumulate(command: Sequence[str | In], gaussians: Gaussians, frames: np.ndarray) -> bytes:
    return run([*command, _model(gaussians), frame_archive(frames), "-"])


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
        statistics = In([_accumulate(("gmm-global-acc-stats", selected), moved, frames)])
        # Removing a Gaussian would renumber those that were selected.
        keep = "--remove-low-count-gaussians=false"
        model = run(["gmm-global-est", keep, _model(moved), statistics, "-"])
        gaussians = read_mixtures(io.BytesIO(model.removeprefix(b"\0B")), 1)
        gmm = replace(gmm, gaussians=gaussians, transform=mllt.composed(step, gmm.transform))
    return gmm
