"""Train the `text` system, and calibrate it on speakers that a second classifier never heard."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kaldi_local.model import Hmm
from promptsv.calibration import Calibration, NontargetSummary
from promptsv.errors import PromptsvError
from promptsv.nnet.training import BATCH_FRAMES, Design, train_network
from promptsv.text.held_out import Kind, Transcribed, measured_trials
from promptsv.text.model import Classifier, TextCalibration, TextModel

_FOLDS = 4
_HELD_OUT_SPEAKERS = 12  # folds are held out in turn until this many speakers have been
_HELD_OUT_TESTS = 900
_EPOCHS, _LEAST_BATCHES, _MOST_BATCHES = 7, 60, 1600
_WIDTHS, _DEPTH = (96, 192), 4


def _classifier(hmm: Hmm, recordings: Sequence[Transcribed], effort: float) -> Classifier:
    """Its size and its training follow the amount of speech."""
    speech, states = [recording.speech for recording in recordings], int(hmm.pdf_of.max()) + 1
    counts = np.bincount(np.concatenate([each.pdfs for each in speech]), minlength=states) + 1
    batches = np.clip(_EPOCHS * counts.sum() / BATCH_FRAMES, _LEAST_BATCHES, _MOST_BATCHES)
    width = 32 * round(np.interp(batches, (_LEAST_BATCHES, _MOST_BATCHES / 2), _WIDTHS) / 32)
    weights = train_network(speech, states, Design(width, _DEPTH, round(effort * batches), 0))
    return Classifier(list(weights), np.log(counts / counts.sum(), dtype=np.float32))


def _falling_calibration(right: np.ndarray, wrong: np.ndarray, speakers: int) -> Calibration:
    """No measure may raise the LLR, or audio that is odd enough in that way would be accepted."""
    used = np.ones(right.shape[1], bool)
    while True:
        fit = Calibration.fit(right * used, wrong * used, speakers)
        if max(fit.weights) <= 0:
            return fit
        used[np.argmax(fit.weights)] = False


def fit_text_model(
    hmm: Hmm, recordings: Sequence[Transcribed], mel_bins: int, threads: int
) -> TextModel:
    speakers = sorted({recording.speech.speaker for recording in recordings})
    if len(speakers) < _FOLDS:
        raise PromptsvError(
            f"The text system needs {_FOLDS} background speakers with transcripts, but there are "
            f"{len(speakers)}. Add speakers (10 or more are advised), or check background/utt2spk."
        )
    folds = [set(speakers[n::_FOLDS]) for n in range(_FOLDS)]
    folds = folds[: -(-_HELD_OUT_SPEAKERS // len(folds[0]))]

    def held_out(fold: set[str]) -> list[tuple[Kind, np.ndarray]]:
        # Training these for less long errs on the side of weaker, and so safer, LLRs.
        classifier = _classifier(hmm, [r for r in recordings if r.speech.speaker not in fold], 0.6)
        own = [r for r in recordings if r.speech.speaker in fold]
        return measured_trials(hmm, classifier, own, _HELD_OUT_TESTS // len(folds))

    with ThreadPoolExecutor(threads) as pool:
        final = pool.submit(_classifier, hmm, recordings, 1)
        trials = [trial for fold in pool.map(held_out, folds) for trial in fold]
    right, different, near_miss = (np.array([m for k, m in trials if k == kind]) for kind in Kind)
    if not len(different):  # every background recording says the same
        different = near_miss
    count = sum(map(len, folds))
    calibration = TextCalibration(
        *(_falling_calibration(right, m, count) for m in (different, near_miss))
    )
    wrong_prompts = NontargetSummary.of(calibration(different), count)
    return TextModel(mel_bins, final.result(), calibration, wrong_prompts)
