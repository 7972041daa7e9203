import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaldi_local.phones import SILENCE_STATES
from promptsv.nnet.network import STRIDE
from promptsv.text import competitors
from promptsv.text.competitors import Edit, margins
from promptsv.text.posteriors import ANY_SOUND, Classifier, FramePosteriors

PDFS = 12


def posteriors_of(logits, lead_in=0):
    log_posteriors = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    times = np.arange(STRIDE * len(logits))
    return FramePosteriors(Classifier([], np.zeros(PDFS)), log_posteriors, times, lead_in)


def clearly_said(pdfs, lead_in=0):
    """Two steps of each state."""
    return posteriors_of(10.0 * np.eye(PDFS)[np.repeat(pdfs, 2)], lead_in)


def viterbi(posteriors, words, any_sound=ANY_SOUND):
    """The textbook search, frame by frame. None is a word of any sounds."""
    rows = posteriors.log_likelihoods.repeat(STRIDE, axis=0)
    silence = np.logaddexp.reduce(rows[:, :SILENCE_STATES], axis=1).clip(max=0)
    other = [rows[:, SILENCE_STATES:].max(axis=1) + any_sound] * 12
    states, pauses = [silence], [0]
    for word in words:
        states += [*(other if word is None else rows[:, word].T), silence]
        pauses.append(len(states) - 1)
    best = [states[n][0] if n < 2 else -np.inf for n in range(len(states))]
    for frame in range(1, len(rows)):
        best = [
            max(best[max(0, n - 1 - (n - 1 in pauses)) : n + 1]) + state[frame]
            for n, state in enumerate(states)
        ]
    return max(best[-2:])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 4), st.integers(4, 15))
def test_margins_are_those_of_a_search_of_each_competitor(seed, count, steps):
    rng = np.random.default_rng(seed)
    posteriors = posteriors_of(rng.normal(0, 3, (steps, PDFS)))
    words = [rng.integers(SILENCE_STATES, PDFS, rng.integers(1, 4)) for _ in range(count)]
    expected = np.full((count, len(Edit)), -np.inf)
    expected[0, Edit.PRECEDED] = viterbi(posteriors, [None, *words])
    expected[0, Edit.HESITATION] = viterbi(posteriors, words)
    for n, word in enumerate(words):
        before, after = words[:n], words[n + 1 :]
        expected[n, Edit.DROPPED] = viterbi(posteriors, before + after)
        expected[n, Edit.REPLACED] = viterbi(posteriors, [*before, None, *after])
        expected[n, Edit.ADDED] = viterbi(posteriors, [*before, word, None, *after])
        expected[n, Edit.LENIENTLY_REPLACED] = viterbi(posteriors, [*before, None, *after], -1.5)
        expected[n, Edit.LENIENTLY_ADDED] = viterbi(posteriors, [*before, word, None, *after], -1.5)
        if after:
            expected[n, Edit.SWAPPED] = viterbi(posteriors, [*before, after[0], word, *after[1:]])
    other, may = np.array([5, 9]), rng.random(count) < 0.7
    for n in np.flatnonzero(may):
        expected[n, Edit.CONFUSED] = viterbi(posteriors, [*words[:n], other, *words[n + 1 :]])
    found = margins(posteriors, words, np.zeros((count, 2), int), [(other, may)])
    np.testing.assert_allclose(found, expected - viterbi(posteriors, words), atol=1e-6)


def test_a_short_sound_before_the_prompt_is_a_hesitation_and_a_long_one_is_a_competitor():
    words, frames = [np.array([3, 4]), np.array([5, 6])], np.zeros((2, 2), int)
    plain, short, long = (
        margins(clearly_said([0, *[9] * length, 3, 4, 5, 6], lead_in=24), words, frames, [])
        for length in (0, 3, 9)
    )
    assert plain[0, Edit.HESITATION] == pytest.approx(0)
    assert short[0, Edit.HESITATION] > 50
    assert short[:, [*range(Edit.LENIENTLY_REPLACED), Edit.PRECEDED]].max() < 1e-6
    assert long[0, Edit.PRECEDED] > 50


def test_a_long_text_in_pieces_has_the_margins_of_the_whole(monkeypatch):
    words = [np.array([3 + n % 3, 6 + n % 5, 11]) for n in range(45)]
    said = [*words[:19], words[20], words[19], *words[21:]]
    posteriors = clearly_said(np.concatenate(said))
    frames = 6 * STRIDE * (np.arange(45)[:, None] + [0, 1])
    pieces = margins(posteriors, words, frames, [])[:, : Edit.LENIENTLY_REPLACED]
    monkeypatch.setattr(competitors, "_PIECE_WORDS", 45)
    whole = margins(posteriors, words, frames, [])[:, : Edit.LENIENTLY_REPLACED]
    assert np.unravel_index(pieces.argmax(), pieces.shape) == (19, Edit.SWAPPED)
    np.testing.assert_allclose(pieces.clip(0), whole.clip(0), atol=1e-6)
