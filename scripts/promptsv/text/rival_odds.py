"""From the rivals' margins, the log odds that one of the rivals was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from promptsv.text.evidence import Evidence
from promptsv.text.rivals import Edit

_MARGIN_SCALE = 20  # beyond this a margin counts by its logarithm: frames are far from independent
_USUAL_STATES, _USUAL_STATE_FRAMES, _TEMPO_RANGE = 10, 4, 0.7
_CLEAR_GAP, _USUAL_GAP, _UNCLEAR_GAP = 0.7, 1.5, 3  # the mean gap of a speaker's words
# A small background stays near these weights. No wider margin may lower the odds.
_PRIOR_WEIGHTS, _PULL = np.array([3, 2, 0, 0, 0, -2.5]), 1e-4
_BOUNDS = [(0.5, None)] * 2 + [(None, None)] * 4
# Readers do slip, so some of the trials that are labelled right hold a real edit.
_MISLABELLED = 0.05
_WEIGHTS_OF = [Edit.ADDED if edit is Edit.PRECEDED else edit for edit in Edit][: Edit.CONFUSED]


def _terms(found: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Each possible rival's row of the weights [rivals], and its terms [rivals, 6]."""
    words, edits = np.nonzero(np.isfinite(found.margins.edits[:, : Edit.CONFUSED]))
    kinds = np.take(_WEIGHTS_OF, edits)
    length = np.log(found.word_states / _USUAL_STATES)[words] * (kinds <= Edit.REPLACED)
    state_frames = np.diff(found.word_frames)[:, 0] / found.word_states
    tempo = np.log(state_frames / _USUAL_STATE_FRAMES).mean().clip(-_TEMPO_RANGE, _TEMPO_RANGE)
    margins = np.arcsinh(found.margins.edits[words, edits] / _MARGIN_SCALE)
    # How unclear the other words are, from 0 to 1. A usual word takes the place of the rival's.
    gaps = (found.word_gaps.sum() - found.word_gaps[words] + _USUAL_GAP) / len(found.word_gaps)
    accent = np.interp(np.log(gaps), np.log([_CLEAR_GAP, _UNCLEAR_GAP]), [0, 1])
    terms = (1 - accent) * margins, accent * margins, accent, length, tempo, 1
    return kinds, np.column_stack(np.broadcast_arrays(*terms))


@dataclass(frozen=True, eq=False)
class RivalOdds:
    """A rival's log odds are linear in its terms, and the odds of all rivals add up.

    A margin means less where the other words are unclear too, for a short word, which is often
    swallowed, and in slow speech, where all margins are wide.
    """

    weights: np.ndarray  # [kinds of edit, terms]

    STORED_AS = ("weights",)

    def __call__(self, found: Evidence) -> float:
        kinds, terms = _terms(found)
        return float(np.logaddexp.reduce((terms * self.weights[kinds]).sum(axis=1)))

    @classmethod
    def fit(cls, right: Sequence[Evidence], edited: Sequence[Evidence]) -> Self:
        """Logistic regression on whole trials, which does not need to know where the edit is."""
        from scipy.optimize import minimize

        trials = [_terms(found) for found in (*right, *edited)]
        kinds, terms = map(np.concatenate, zip(*trials, strict=True))
        sizes, counts = np.array([len(own) for own, _ in trials]), [len(right), len(edited)]
        starts = np.cumsum(sizes) - sizes
        sign, share = np.repeat([-1, 1], counts), np.repeat(0.5 / np.array(counts), counts)
        rows = max(_WEIGHTS_OF) + 1
        design = (np.eye(rows)[kinds][:, :, None] * terms[:, None]).reshape(len(kinds), -1)
        prior = np.tile(_PRIOR_WEIGHTS, rows)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            each = design @ weights
            total = np.logaddexp.reduceat(each, starts)
            agreement = 0.5 + 0.5 * np.tanh(sign * total / 2)
            likelihood = _MISLABELLED + (1 - _MISLABELLED) * agreement
            slope = -share * sign * (likelihood - _MISLABELLED) * (1 - agreement) / likelihood
            gradient = (slope.repeat(sizes) * np.exp(each - total.repeat(sizes))) @ design
            away = weights - prior
            return _PULL * away @ away - share @ np.log(likelihood), gradient + 2 * _PULL * away

        return cls(minimize(loss, prior, jac=True, bounds=_BOUNDS * rows).x.reshape(rows, -1))
