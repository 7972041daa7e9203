"""Train the `text` system, and calibrate it on speakers that the classifier has not heard yet."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import log1p

import numpy as np

from kaldi_local.model import Hmm
from promptsv.errors import PromptsvError
from promptsv.learning.calibration import Calibration, NontargetSummary
from promptsv.nnet.training import BATCH_FRAMES, Design, Labelled, train_network
from promptsv.text.competitor_odds import CompetitorOdds
from promptsv.text.evidence import Evidence
from promptsv.text.held_out import KINDS, SWAPPED_SHARE, Transcribed, measured_trials
from promptsv.text.model import HESITANT_LLR, SENTENCE_PRIOR, TextCalibration, TextModel
from promptsv.text.posteriors import Classifier

_FOLDS = 4
_HELD_OUT_SPEAKERS = 12  # folds are held out in turn until this many speakers have been
_HELD_OUT_TESTS = 1050
_EPOCHS, _LEAST_BATCHES, _BATCHES_FOR_THE_WIDTH = 8, 120, 1500
_NARROWEST, _WIDTH, _WIDEST, _DEPTHS = 80, 112, 512, (4, 6)
_LIST_PRIOR = 1 / 3  # In a list a near miss is the usual way to be wrong, and no word is swallowed.
_TEMPI = (-0.35, 0.2)  # A prompt's words are said more slowly than a book's.
_HELD_OUT_SHARE = 0.75  # of the batches, which come before the held-out speakers join in
# Where other prompts are easy to reject, the threshold for them would let near misses in.
# So it is at least zero, and higher where that costs only this share of the right answers.
_SPARE_REJECTS, _HIGHEST_FLOOR = 0.01, HESITANT_LLR - 0.5


def _design(speech: Sequence[Labelled], most_batches: int) -> Design:
    """The network's size and its training follow the amount of speech."""
    frames = sum(len(each.pdfs) for each in speech)
    batches = min(max(_EPOCHS * frames / BATCH_FRAMES, _LEAST_BATCHES), most_batches)
    # For the time that it takes, a narrow network that trains for longer learns more.
    width = _WIDTH * (batches / _BATCHES_FOR_THE_WIDTH) ** 0.5
    width = 16 * round(np.clip(width, _NARROWEST, _WIDEST) / 16)
    return Design(width, int(np.clip(width // 32, *_DEPTHS)), round(batches), 4, _TEMPI, True)


def _classifier(
    hmm: Hmm, speech: Sequence[Labelled], design: Design, share: float, start: Classifier | None
) -> Classifier:
    states = int(hmm.pdf_of.max()) + 1
    counts = np.bincount(np.concatenate([each.pdfs for each in speech]), minlength=states) + 1
    design = replace(design, batches=round(share * design.batches))
    weights = train_network(speech, states, design, start.weights if start else None)
    return Classifier(list(weights), np.log(counts / counts.sum(), dtype=np.float32))


def _falling_calibration(right: np.ndarray, wrong: np.ndarray, speakers: int) -> Calibration:
    """No measure may raise the LLR, or audio that is odd enough in that way would be accepted."""
    used = np.ones(right.shape[1], bool)
    while True:
        fit = Calibration.fit(right * used, wrong * used, speakers)
        if max(fit.weights) <= 0:
            return fit
        used[np.argmax(fit.weights)] = False


def calibrated_model(
    classifier: Classifier, trials: Sequence[tuple[str, Evidence]], speakers: int, mel_bins: int
) -> TextModel:
    right, different, near_miss = ([e for k, e in trials if k == kind] for kind in KINDS)
    # Every background recording may say the same, or only one word.
    different, near_miss = different or near_miss, near_miss or different
    if not right or not different:
        raise PromptsvError(
            "The text system cannot learn from a background in which only one word is said. "
            "Add recordings of other words, or check background/text."
        )
    competitors = CompetitorOdds.fit(right, near_miss)
    kinds = right, different, near_miss
    own, *others = (np.array([[*e.measures, competitors(e)] for e in kind]) for kind in kinds)
    far, near = (_falling_calibration(own, wrong, speakers) for wrong in others)
    # A prior is that of one wrong word. Swaps come on top of it.
    near = replace(near, offset=near.offset - log1p(SWAPPED_SHARE))
    calibration = TextCalibration(far, near, _falling_calibration(others[1], others[0], speakers))

    def llrs(kind: Sequence[Evidence], measures: np.ndarray) -> np.ndarray:
        priors = [_LIST_PRIOR if found.is_list else SENTENCE_PRIOR for found in kind]
        return calibration(measures, np.array(priors))

    floor = float(np.quantile(llrs(right, own), _SPARE_REJECTS).clip(0, _HIGHEST_FLOOR))
    wrong_prompts = replace(NontargetSummary.of(llrs(different, others[0]), speakers), floor=floor)
    parts = mel_bins, classifier, calibration, wrong_prompts, competitors
    return TextModel(*parts, list_prior=_LIST_PRIOR, swap_margin=None)


def fit_text_model(
    hmm: Hmm,
    recordings: Sequence[Transcribed],
    drawn_words: Collection[str],
    mel_bins: int,
    most_batches: int,
) -> TextModel:
    """The classifier learns from everyone once its trials are measured, which only improves it."""
    speakers = sorted({recording.speech.speaker for recording in recordings})
    if len(speakers) < _FOLDS:
        raise PromptsvError(
            f"The text system needs {_FOLDS} background speakers with transcripts, but there are "
            f"{len(speakers)}. Add speakers (10 or more are advised), or check background/utt2spk."
        )
    folds = [set(speakers[n::_FOLDS]) for n in range(_FOLDS)]
    folds = folds[: -(-_HELD_OUT_SPEAKERS // len(folds[0]))]
    speech = [recording.speech for recording in recordings]
    design = _design(speech, most_batches)

    trials: list[tuple[str, Evidence]] = []
    for fold in folds:
        rest = [each for each in speech if each.speaker not in fold]
        draft = _classifier(hmm, rest, design, _HELD_OUT_SHARE, None)
        own = [recording for recording in recordings if recording.speech.speaker in fold]
        trials += measured_trials(hmm, draft, own, _HELD_OUT_TESTS // len(folds), drawn_words)
    final = _classifier(hmm, speech, design, 1 - _HELD_OUT_SHARE, draft)
    model = calibrated_model(final, trials, sum(map(len, folds)), mel_bins)
    return replace(model, drawn_words=sorted(drawn_words))
