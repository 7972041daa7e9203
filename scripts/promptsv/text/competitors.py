"""How much better a recording fits each competing hypothesis: the prompt with one edit.

Kaldi's alignment gives each word its HMM states. Here those sequences of states are rescored with
their boundaries free. A competitor shares the words around its edit with the prompt, so one
pass forwards and one backwards give the exact Viterbi score of every competitor.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from promptsv.text.posteriors import ANY_SOUND, FramePosteriors, running_sums

_LEAST_WORD_FRAMES = 12  # of a word that is not in the prompt
_SOUND_COSTS = np.array([ANY_SOUND, -1.5])  # the second for long stretches that fit a little badly
# A long text is rescored in overlapping pieces, so that the time grows only with its length.
_PIECE_WORDS, _OVERLAP_WORDS = 20, 2
# Scores start here, as positive floats compare as their bits do, and that is twice as fast.
_START = 2.0**24

type Substitutes = Sequence[tuple[Sequence[int], np.ndarray]]  # pdfs, and [words] where they may be


class Edit(IntEnum):
    DROPPED = 0  # a word was not said
    REPLACED = 1  # other sounds were said in its place
    ADDED = 2  # other sounds follow it
    SWAPPED = 3  # it was said after the next word
    LENIENTLY_REPLACED = 4  # as above, where other sounds cost less
    LENIENTLY_ADDED = 5
    CONFUSED = 6  # another word of a small set was said in its place
    PRECEDED = 7  # more sounds come before it than a hesitation has; of the first word only
    HESITATION = 8  # no competitor: what the prompt gains by any sounds in the lead-in


def _after_word(scores: np.ndarray, word: np.ndarray, pause: np.ndarray) -> np.ndarray:
    """The best at each boundary, after a frame or more of each state and then any pause.

    Less a state's own sums, staying in it costs nothing, so its best is a running maximum.
    """
    result, width = np.full(scores.shape, -np.inf), len(pause) - len(word)
    if width > 0:
        bits = (best := scores[:, :width] - word[0, :width]).view(np.int64)
        for passed, step in enumerate(word - np.concatenate([word[1:], pause[None]]), 1):
            np.fmax.accumulate(bits, 1, None, bits)
            best += step[passed : passed + width]
        result[:, -width:] = np.fmax.accumulate(bits, 1).view(float) + pause[-width:]
    return result


def _sweep(start: np.ndarray, words: Sequence[np.ndarray], pause: np.ndarray) -> np.ndarray:
    """[2, words + 1, frames + 1] the best score of the first n words up to each boundary.

    The second half is that of the same words without the last but one.
    """
    found = np.full((2, len(words) + 1, len(start)), -np.inf)
    found[0, 0] = start - start[0] + _START
    for n, word in enumerate(words):
        before = found[0, n::-1][:2]
        found[: len(before), n + 1] = _after_word(before, word, pause)
    return found


def _piece_margins(
    posteriors: FramePosteriors, span: range, states: Sequence[np.ndarray], others: Substitutes
) -> np.ndarray:
    """Of the words that lie in this span of frames."""

    def sums(pdfs: Sequence[int] | np.ndarray) -> np.ndarray:
        return running_sums(posteriors.log_likelihoods.T[pdfs].take(steps, axis=1))

    steps, least = posteriors.steps[span.start : span.stop], _LEAST_WORD_FRAMES
    pause, hesitant, speech = posteriors.filler_sums[:, span.start : span.stop + 1]
    words = list(map(sums, states))
    before, skipping = _sweep(pause if span.start else hesitant, words, pause)
    mirrored = [-word[::-1, ::-1] for word in words[::-1]]
    after, skipped = _sweep(-pause[::-1], mirrored, -pause[::-1])[:, ::-1, ::-1] - _START
    sounds = speech + _SOUND_COSTS[:, None, None] * np.arange(len(speech))
    other = np.full((len(sounds), *before.shape), -np.inf)  # the best after a word of any sounds
    other[..., least:] = np.fmax.accumulate(before - sounds, -1)[..., :-least] + sounds[..., least:]

    scores = np.full((len(Edit), len(words)), -np.inf)
    scores[Edit.DROPPED] = (before[:-1] + after[1:]).max(axis=-1)
    scores[[Edit.REPLACED, Edit.LENIENTLY_REPLACED]] = (other[:, :-1] + after[1:]).max(axis=-1)
    scores[[Edit.ADDED, Edit.LENIENTLY_ADDED]] = (other[:, 1:] + after[1:]).max(axis=-1)
    scores[Edit.SWAPPED, :-1] = (skipping[2:] + skipped[:-2]).max(axis=-1)
    scores[Edit.PRECEDED, 0] = (other[0, 0] + after[0])[min(posteriors.lead_in, len(span)) :].max()
    for pdfs, places in others:
        fit = (_after_word(before[:-1], sums(pdfs), pause) + after[1:]).max(axis=-1)
        np.maximum(scores[Edit.CONFUSED], fit, out=scores[Edit.CONFUSED], where=places)
    scores -= before[-1, -1]
    scores[Edit.HESITATION, 0] = before[-1, -1] - _START - after[0, 0]
    return scores.T


def margins(
    posteriors: FramePosteriors,
    states: Sequence[np.ndarray],
    frames: np.ndarray,
    others: Substitutes,
) -> np.ndarray:
    """[words, edits] each competitor's log likelihood less the prompt's, or -inf if there is none.

    `states` holds each word's pdfs, and `frames` [words, 2] where Kaldi put it.
    """
    starts, ends, pieces = [0, *frames[:, 1]], [*frames[:, 0], len(posteriors.times)], []
    for first in range(0, len(states), _PIECE_WORDS):
        low = max(first - _OVERLAP_WORDS, 0)
        high = min(first + _PIECE_WORDS + _OVERLAP_WORDS, len(states))
        own = [(pdfs, places[low:high]) for pdfs, places in others]
        found = _piece_margins(posteriors, range(starts[low], ends[high]), states[low:high], own)
        pieces.append(found[first - low :][:_PIECE_WORDS])
    return np.concatenate(pieces)
