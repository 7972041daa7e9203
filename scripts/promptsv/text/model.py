"""The trained `text` system, as the pipeline and the verifier both use it."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kaldi_local.model import Hmm
from promptsv import model_files
from promptsv.calibration import Calibration, NontargetSummary, against_any
from promptsv.nnet.bands import log_spectrum, normalised
from promptsv.nnet.network import forward, windows
from promptsv.text.evidence import FramePosteriors

# A replay seldom comes within one word of a fresh prompt.
_NEAR_MISS_PRIOR = 0.05


@dataclass(frozen=True, eq=False)
class Classifier:
    weights: list[np.ndarray]
    log_priors: np.ndarray

    STORED_AS = ("weights", "log_priors")

    def posteriors(self, spectrum: np.ndarray) -> FramePosteriors:
        log_posteriors, _ = forward(self.weights, windows(normalised(spectrum)))
        return FramePosteriors(log_posteriors, self.log_priors, len(spectrum))


@dataclass(frozen=True)
class TextCalibration:
    """One fit against prompts that are quite different, and one against those a word away."""

    different: Calibration
    near_miss: Calibration

    STORED_AS = ("different", "near_miss")

    def __call__(self, measures: np.ndarray) -> np.ndarray:
        """[..., measures] -> [...] log-likelihood ratios of this prompt to any other."""
        llrs = [self.different(measures), self.near_miss(measures)]
        return against_any(llrs, [1 - _NEAR_MISS_PRIOR, _NEAR_MISS_PRIOR])


@dataclass(frozen=True, eq=False)
class TextModel:
    """Stored beside the HMM whose states it tells apart. Threads may share a model."""

    mel_bins: int
    classifier: Classifier
    calibration: TextCalibration
    wrong_prompts: NontargetSummary

    STORED_AS = ("mel_bins", "classifier", "calibration", "wrong_prompts")

    def posteriors(self, static: np.ndarray) -> FramePosteriors:
        return self.classifier.posteriors(log_spectrum(static, self.mel_bins))

    def save(self, folder: Path, hmm: Hmm) -> None:
        model_files.save(self, folder)
        shutil.copytree(
            hmm.folder, folder / "hmm", ignore=shutil.ignore_patterns("*.gz", "summary.*")
        )

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, Hmm]:
        return model_files.load(cls, folder), Hmm.load(folder / "hmm")
