import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptsv.nnet.network import STRIDE
from promptsv.text.model import TextModel
from promptsv.text.posteriors import Classifier, FramePosteriors
from promptsv.text.trial import aligned_trials, segmentation
from promptsv.verifier import ENGLISH


def clearly_said(pdfs, count, segments_a_state):
    """A step for each of the pdfs."""
    logs = np.log(0.999 * np.eye(count, dtype=np.float32)[pdfs] + 0.001 / count)
    classifier = Classifier([], np.zeros(count, np.float32), segments_a_state)
    return FramePosteriors(classifier, logs, np.arange(STRIDE * len(pdfs)))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=30), st.integers(1, 60))
def test_segments_cover_all_frames_and_are_as_many_as_asked_for(pdfs, states):
    bounds, frames = clearly_said(pdfs, 3, 2).bounds(states), STRIDE * len(pdfs)
    assert (bounds[0], bounds[-1], len(bounds) - 1) == (0, frames, min(2 * states, frames))
    assert np.diff(bounds).min() > 0


@pytest.mark.parametrize(("rate", "share", "tolerance"), [(np.inf, 1, 0), (1.7, 0.3, STRIDE)])
def test_words_are_found_where_they_were_said_in_a_share_of_the_frames(rate, share, tolerance):
    model, hmm = TextModel.load(ENGLISH / "text")
    digits = model.digits[2], model.digits[-1]
    pause, prompt = [0] * 4 + [1] * 4 + [2] * 4, [[digit.phones] for digit in digits]
    first, second = (np.repeat(digit.pdfs, 2).tolist() for digit in digits)
    pdfs = [*pause, *first, *pause, *second, *pause]
    posteriors = clearly_said(pdfs, len(model.classifier.log_priors), rate)
    ((_, trial, path),) = aligned_trials(hmm, [(0, prompt)], lambda _: posteriors)
    found = segmentation(hmm, prompt, hmm.stretched(path, np.diff(trial.bounds))).word_frames
    edges = STRIDE * np.cumsum([len(pause), len(first), len(pause), len(second)])
    assert found.ravel() == pytest.approx(edges, abs=tolerance)
    assert len(path) <= share * STRIDE * len(pdfs)
