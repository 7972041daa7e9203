"""The trained `text` system, as the pipeline and the verifier both use it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from kaldi_local.model import Hmm
from promptsv import model_files
from promptsv.calibration import Calibration, NontargetSummary, against_any
from promptsv.nnet.bands import log_spectrum
from promptsv.text.digits import Digit
from promptsv.text.evidence import ALIGN_BEAM, Evidence
from promptsv.text.posteriors import Classifier, FramePosteriors
from promptsv.text.rival_odds import RivalOdds
from promptsv.text.rivals import Edit
from promptsv.text.spectrum import speech_spectrum

# A replay seldom comes within one word of a fresh prompt.
_NEAR_MISS_PRIOR = 0.05
# A sound before the prompt may be an "um" or one word too many. It lowers the LLR to this at most.
HESITANT_LLR = 2.0
_HEARD_HESITATION = 15  # its margin
# A rival made of known words that wins by this margin brings the LLR to zero, however well the
# rest fits. Each further `_MARGIN_A_NAT` takes one more off, down to just below any threshold.
_DECISIVE_MARGINS = {Edit.SWAPPED: 15, Edit.CONFUSED: 40}
_MARGIN_A_NAT, _REFUTED_LLR = 3, -0.5
# Format 1 has no odds for rivals. A swap that fits better by this margin is a wrong prompt,
_FORMAT_1_SWAP_MARGIN = 10
# and scores no more than this share of the wrong prompts do.
_FORMAT_1_SWAP_RATE = 0.25
_FORMAT_1_BEAM = 30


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


def all_measures(found: Evidence, rivals: RivalOdds) -> np.ndarray:
    return np.append(found.measures, rivals(found))


@dataclass(frozen=True, eq=False)
class TextModel:
    """Stored beside the HMM whose states it tells apart. Threads may share a model.

    A model of format 1 has no `rivals`, and was trained on the plain spectrum.
    """

    mel_bins: int
    classifier: Classifier
    calibration: TextCalibration
    wrong_prompts: NontargetSummary
    rivals: RivalOdds | None = None
    digits: list[Digit] = field(default_factory=list)

    STORED_AS = ("mel_bins", "classifier", "calibration", "wrong_prompts", "rivals", "digits")

    @property
    def beam(self) -> float:
        return _FORMAT_1_BEAM if self.rivals is None else ALIGN_BEAM

    def posteriors(self, static: np.ndarray) -> FramePosteriors:
        if self.rivals is None:
            return self.classifier.posteriors(log_spectrum(static, self.mel_bins))
        spectrum = speech_spectrum(static, self.mel_bins)
        return self.classifier.posteriors(spectrum).with_lenient_start()

    def llr(self, found: Evidence) -> float:
        """That the prompt was said, against that anything else was."""
        if self.rivals is None:
            llr = float(self.calibration(found.measures))
            if found.margins.edits[:, Edit.SWAPPED].max() > _FORMAT_1_SWAP_MARGIN:
                return min(llr, self.wrong_prompts.threshold(_FORMAT_1_SWAP_RATE).llr)
            return llr
        llr = float(self.calibration(all_measures(found, self.rivals)))
        widest = found.margins.edits.max(axis=0)
        spare = min(margin - widest[edit] for edit, margin in _DECISIVE_MARGINS.items())
        llr = min(llr, max(float(spare) / _MARGIN_A_NAT, _REFUTED_LLR))
        if found.margins.hesitation > _HEARD_HESITATION:
            return min(llr, HESITANT_LLR)
        return llr

    def save(self, folder: Path, hmm: Hmm) -> None:
        model_files.save(self, folder)
        shutil.copytree(
            hmm.folder, folder / "hmm", ignore=shutil.ignore_patterns("*.gz", "summary.*")
        )

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, Hmm]:
        return model_files.load(cls, folder), Hmm.load(folder / "hmm")
