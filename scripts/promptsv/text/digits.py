"""The digits as competitors. They are short and alike, so "any sounds" hardly tells them apart."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.phones import SILENCE_STATES, Pronunciations
from kaldi_local.search import align
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.text.alignment import spoken_states
from promptsv.text.competitors import Substitutes

_UNLIKELY = -100


@dataclass(frozen=True)
class Digit:
    """One pronunciation of a digit, and its states between two silences."""

    phones: list[str]
    pdfs: list[int]

    STORED_AS = ("phones", "pdfs")


def digit_states(hmm: Hmm, lexicon: Lexicon) -> list[Digit]:
    """Kaldi finds the states, in likelihoods that leave just one frame for each."""
    known = [numeral for numeral in string.digits if not lexicon.faults(numeral)]
    ways = [list(way) for numeral in known for way in pronounce(lexicon, numeral)[0]]
    if lexicon.whole_word or not ways:  # With whole words, "any sounds" are those of the digits.
        return []
    graphs = list(compile_prompts(hmm, [[[way]] for way in ways]))

    def likelihoods(n: int) -> np.ndarray:
        result = np.zeros((len(ways[n]) * hmm.phones.states, hmm.pdf_of.max() + 1))
        silence = np.full((SILENCE_STATES, result.shape[1]), _UNLIKELY)
        silence[:, :SILENCE_STATES] = 0
        return np.vstack([silence, result, silence])

    return [
        Digit(ways[n], spoken_states(hmm, path).tolist())
        for n, path in align(hmm, range(len(ways)), graphs.__getitem__, likelihoods, -_UNLIKELY)
    ]


def other_digits(digits: Sequence[Digit], prompt: Pronunciations) -> Substitutes:
    """For a prompt of digits: each digit's pdfs, and [words] where the prompt has another."""
    ways = [list(map(list, word)) for word in prompt]
    if not all(any(digit.phones in own for digit in digits) for own in ways):
        return []
    return [(digit.pdfs, np.array([digit.phones not in own for own in ways])) for digit in digits]
