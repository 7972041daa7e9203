"""The trained `text` system, as the pipeline and the verifier both use it."""

import math
import shutil
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from promptsv.learning import model_files
from promptsv.learning.calibration import Calibration, NontargetSummary, against_any
from promptsv.nnet.bands import log_spectrum
from promptsv.text.alignment import ALIGN_BEAM
from promptsv.text.competitor_odds import SLIP_RATE, CompetitorOdds
from promptsv.text.competitors import Edit
from promptsv.text.digits import Digit
from promptsv.text.evidence import Evidence, evidence
from promptsv.text.posteriors import Classifier, FramePosteriors
from promptsv.text.spectrum import speech_spectrum

SENTENCE_PRIOR = 0.05  # of a near miss among the wrong answers: a replay seldom comes that close
# A sound before the prompt may be an "um" or one word too many. It lowers the LLR to this at most.
HESITANT_LLR = 2.0
_HEARD_HESITATION = 15  # its margin
# A competitor of known words that wins by this margin brings the LLR to zero, however well the
# rest fits. Each further `_MARGIN_A_NAT` takes one more off, down to just below any threshold.
_SWAP_MARGIN, _CONFUSED_MARGIN = 15, 40
_MARGIN_A_NAT, _REFUTED_LLR = 3, -0.5
# Format 1 has no odds for competitors. A swap that fits better by this margin is a wrong prompt,
_FORMAT_1_SWAP_MARGIN = 10
# and scores no more than this share of the wrong prompts do.
_FORMAT_1_SWAP_RATE = 0.25
_FORMAT_1_BEAM = 30


@dataclass(frozen=True)
class TextCalibration:
    """Fits of the right prompt against quite different ones, and against those a word away."""

    different: Calibration
    near_miss: Calibration
    slip: Calibration | None = None  # of a near miss against a different prompt

    STORED_AS = ("different", "near_miss", "slip")

    def __call__(self, measures: np.ndarray, prior: float | np.ndarray) -> np.ndarray:
        """[..., measures] -> [...] LLRs against any other prompt, a near miss with this `prior`."""
        return against_any([self.different(measures), self.near_miss(measures)], [1 - prior, prior])

    def slip_llr(self, measures: np.ndarray) -> float:
        """The other two fits imply it, but poorly: it matters far from their boundaries."""
        if self.slip is None:
            return float(self.different(measures) - self.near_miss(measures))
        return float(self.slip(measures))


@dataclass(frozen=True, eq=False)
class TextMatch:
    llr: float
    replay_llr: float  # for a right person who may slip
    word_frames: np.ndarray  # [words, 2] of the recording
    word_scores: np.ndarray  # [words] goodness of pronunciation, from 0 down


def with_slips(llr: float, slip_llr: float, prior: float) -> float:
    """The LLR once `SLIP_RATE` of the right person's answers are near misses too.

    From the LLR against any other prompt, and that of a near miss against a different prompt.
    """
    near_miss = against_any([slip_llr, 0], [1 - prior, prior])
    return float(np.logaddexp(math.log(1 - SLIP_RATE) + llr, math.log(SLIP_RATE) + near_miss))


@dataclass(frozen=True, eq=False)
class TextModel:
    """Stored beside the HMM whose states it tells apart. Threads may share a model.

    A model of format 1 has no `competitors`, and was trained on the plain spectrum.
    """

    mel_bins: int
    classifier: Classifier
    calibration: TextCalibration
    wrong_prompts: NontargetSummary
    competitors: CompetitorOdds | None = None  # stored as `rivals`
    digits: list[Digit] = field(default_factory=list)
    drawn_words: list[str] = field(default_factory=list)  # the `spelling` of a login's words
    list_prior: float = SENTENCE_PRIOR  # Formats 1 and 2 took a list for a sentence.
    swap_margin: float | None = _SWAP_MARGIN  # None where `competitors` has learnt from swaps

    STORED_AS = (
        *("mel_bins", "classifier", "calibration", "wrong_prompts", "rivals", "digits"),
        *("drawn_words", "list_prior", "swap_margin"),
    )

    @cached_property
    def replays(self) -> NontargetSummary:
        """`wrong_prompts` without the floor, which is there for near misses."""
        return replace(self.wrong_prompts, floor=None)

    @property
    def beam(self) -> float:
        return _FORMAT_1_BEAM if self.competitors is None else ALIGN_BEAM

    def posteriors(self, static: np.ndarray) -> FramePosteriors:
        if self.competitors is None:
            return self.classifier.posteriors(log_spectrum(static, self.mel_bins))
        spectrum = speech_spectrum(static, self.mel_bins, self.classifier.has_pitch)
        return self.classifier.posteriors(spectrum).with_lenient_start()

    def llrs(self, found: Evidence) -> tuple[float, float]:
        """That the prompt was said, against that anything else was; and the same `with_slips`."""
        measures = np.append(found.measures, self.competitors(found) if self.competitors else [])
        prior = self.list_prior if found.is_list else SENTENCE_PRIOR
        llr = min(float(self.calibration(measures, prior)), self._limit(found.margins.max(axis=0)))
        return llr, with_slips(llr, self.calibration.slip_llr(measures), prior)

    def _limit(self, widest: np.ndarray) -> float:
        """On the LLR, by the widest margin of each kind that the calibration has not met."""
        if self.competitors is None:
            is_swap = widest[Edit.SWAPPED] > _FORMAT_1_SWAP_MARGIN
            return self.wrong_prompts.threshold(_FORMAT_1_SWAP_RATE).llr if is_swap else math.inf
        bounds = self.swap_margin or math.inf, _CONFUSED_MARGIN
        spare = min(bounds - widest[[Edit.SWAPPED, Edit.CONFUSED]])
        limit = max(float(spare) / _MARGIN_A_NAT, _REFUTED_LLR)
        return min(limit, HESITANT_LLR) if widest[Edit.HESITATION] > _HEARD_HESITATION else limit

    def match(
        self, hmm: Hmm, posteriors: FramePosteriors, prompt: Pronunciations, alignment: np.ndarray
    ) -> TextMatch:
        found = evidence(hmm, posteriors, prompt, alignment, self.digits, self.drawn_words)
        frames = posteriors.times[found.word_frames - [0, 1]] + [0, 1]
        return TextMatch(*self.llrs(found), frames, found.word_gops)

    def save(self, folder: Path, hmm: Hmm) -> None:
        model_files.save(self, folder)
        shutil.copytree(
            hmm.folder, folder / "hmm", ignore=shutil.ignore_patterns("*.gz", "summary.*")
        )

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, Hmm]:
        return model_files.load(cls, folder), Hmm.load(folder / "hmm")
