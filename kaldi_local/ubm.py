"""A universal background model: one diagonal Gaussian mixture for all speech."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kaldi_local.archives import matrix_entries
from kaldi_local.errors import KaldiError
from kaldi_local.gaussians import read_mixtures
from kaldi_local.runner import In, run
from kaldi_local.selection import frame_archive, training_selection

_LEAST_FRAMES_A_GAUSSIAN = 20
_SPLITTING_FRAMES_A_GAUSSIAN = 40
_SPLITTING_ITERATIONS = 12


@dataclass(frozen=True)
class Ubm:
    """weights [gaussians]; means and variances [gaussians, d]."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    STORED_AS = ("weights", "means", "variances")

    @cached_property
    def _terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        linear = self.means / self.variances
        normaliser = (np.log(2 * np.pi * self.variances) + self.means * linear).sum(axis=1)
        return np.log(self.weights) - normaliser / 2, linear.T, -0.5 / self.variances.T

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """log(weight x density): [frames, d] -> [frames, gaussians]"""
        constant, linear, quadratic = self._terms
        return constant + frames @ linear + np.square(frames) @ quadratic


def train_ubm(frames: np.ndarray, gaussians: int, iterations: int = 8) -> Ubm:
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
    for iteration in range(iterations):
        if iteration % 4 == 0:
            selected = training_selection(In([model]), gaussians, frames)
        model = run(
            ["gmm-global-acc-stats", selected, In([model]), frame_archive(frames), "-"],
            # Removing a Gaussian would renumber those that were selected.
            ["gmm-global-est", "--remove-low-count-gaussians=false", In([model]), "-", "-"],
        )
    mixture = read_mixtures(io.BytesIO(model.removeprefix(b"\0B")), 1)
    return Ubm(mixture.weights, mixture.means, 1 / mixture.precisions)
