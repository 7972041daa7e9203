from types import SimpleNamespace

import numpy as np
import pytest

from promptsv.text.evidence import _tone_gops
from promptsv.text.held_out import _other_tones
from promptsv.text.posteriors import FramePosteriors


def test_a_tones_gop_takes_no_notice_of_the_vowel():
    """The states are those of m, a1, a4 and i1."""
    hmm = SimpleNamespace(pdf_of=np.arange(4), tone_of=np.array([-1, 1, 4, 1]))
    posteriors = FramePosteriors(None, np.log([[0.2, 0.1, 0.2, 0.5]]), np.arange(3))
    found = _tone_gops(hmm, posteriors, np.array([0, 1, 2]))
    assert np.exp(found) == pytest.approx([1, 0.6 / 0.8, 0.2 / 0.8], abs=2e-3)


def test_a_near_miss_has_tones_that_its_word_cannot_have():
    word, tonal = [("n", "i2", "h", "ao3"), ("n", "i3", "h", "ao3")], ["ao3", "i2", "i3", "i4"]
    assert _other_tones([word], tonal, np.random.default_rng(0)) == [(("n", "i4", "h", "ao3"),)]
