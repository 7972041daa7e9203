"""From the competitors' margins, the log odds that one of them was said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from promptsv.text.competitors import Edit
from promptsv.text.evidence import Evidence

_MARGIN_SCALE = 20  # beyond this a margin counts by its logarithm: frames are far from independent
_LEAST_MARGIN = -60
_KINDS = [Edit.DROPPED, Edit.REPLACED, Edit.ADDED, Edit.SWAPPED]
_HIDDEN, _ITERATIONS = 16, 80
_LEAST_SPREAD = 0.1  # of a term that hardly varies in the background, as a whole word's length
# A small background stays near these weights, and near no correction at all.
_PRIOR_SLOPE, _PRIOR_OFFSET, _LEAST_SLOPE = 2.5, -3, 1
_PULL, _TRIALS_FOR_THE_PULL = 2e-3, 3000
_WEIGHT_SCALES = 2, 3  # of the corrections, and of the slopes and offsets, which move more freely
# Readers do slip, so some of the trials that are labelled right hold a real edit.
SLIP_RATE = 0.08


def _terms(found: Evidence) -> np.ndarray:
    """[words, terms]: a margin for each of `_KINDS`, and then all else that is known of a word."""
    margins = np.maximum(found.margins[:, : Edit.CONFUSED], _LEAST_MARGIN)
    margins[0, Edit.ADDED] = max(margins[0, Edit.ADDED], found.margins[0, Edit.PRECEDED])
    return np.hstack([np.arcsinh(margins / _MARGIN_SCALE), found.word_measures], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class CompetitorOdds:
    """A competitor's log odds are linear in its margin, and the odds of all add up.

    A small network corrects them by a bounded amount. It learns that a margin means less where the
    other words are unclear too, or for a short word, which is often swallowed, and more beside a
    word that is drawn out.
    """

    centre: np.ndarray  # [terms]
    hidden: np.ndarray  # [terms + 1, units], with the bias as the last row
    corrections: np.ndarray  # [units, kinds]
    slopes: np.ndarray  # [kinds]
    offsets: np.ndarray  # [kinds]

    STORED_AS = ("centre", "hidden", "corrections", "slopes", "offsets")

    def __call__(self, found: Evidence) -> float:
        terms = _terms(found)[:, : len(self.centre)]  # Format 2 lacks the last ones.
        return float(np.logaddexp.reduce(self._each(terms)[0], axis=None))

    def _each(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log odds [words, kinds], and the hidden units [words, units]."""
        units = np.tanh((terms - self.centre) @ self.hidden[:-1] + self.hidden[-1])
        linear = terms[:, : len(_KINDS)] * self.slopes + self.offsets
        return linear + units @ self.corrections, units

    @classmethod
    def fit(cls, right: Sequence[Evidence], edited: Sequence[Evidence]) -> "CompetitorOdds":
        """Logistic regression on whole trials, which does not need to know where the edit is."""
        from scipy.optimize import minimize

        trials, counts = [_terms(found) for found in (*right, *edited)], [len(right), len(edited)]
        terms, sizes = np.concatenate(trials), np.array(list(map(len, trials)))
        sign, share = np.repeat([-1, 1], counts), np.repeat(0.5 / np.array(counts), counts)
        centre, spread = terms.mean(axis=0), np.maximum(terms.std(axis=0), _LEAST_SPREAD)
        inputs = np.column_stack([(terms - centre) / spread, np.ones(len(terms), np.float32)])
        kinds, (wide, wider) = len(_KINDS), _WEIGHT_SCALES
        ends = np.cumsum([inputs.shape[1] * _HIDDEN, _HIDDEN * kinds, kinds, kinds])
        pull = _PULL * max(1, _TRIALS_FOR_THE_PULL / len(trials)) ** 0.5

        def model(weights: np.ndarray) -> CompetitorOdds:
            hidden, corrections, slopes, offsets = np.split(weights.astype(np.float32), ends[:-1])
            return cls(
                centre,
                hidden.reshape(-1, _HIDDEN) / np.append(spread, np.float32(1))[:, None],
                wide * corrections.reshape(_HIDDEN, kinds),
                _PRIOR_SLOPE + wider * slopes,
                _PRIOR_OFFSET + wider * offsets,
            )

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            each, units = (own := model(weights))._each(terms)
            odds = np.exp(each.clip(-60, 60))
            total = np.add.reduceat(odds.sum(axis=1), np.cumsum(sizes) - sizes)
            agreement = 0.5 + 0.5 * np.tanh(sign * np.log(total) / 2)
            likelihood = SLIP_RATE + (1 - SLIP_RATE) * agreement
            slope = -share * sign * (likelihood - SLIP_RATE) * (1 - agreement) / likelihood
            error = ((slope / total).repeat(sizes)[:, None] * odds).astype(np.float32)
            gradients = [
                inputs.T @ (error @ own.corrections.T * (1 - units * units)),
                wide * units.T @ error,
                wider * (error * terms[:, :kinds]).sum(axis=0),
                wider * error.sum(axis=0),
            ]
            gradient = np.concatenate(gradients, axis=None) + 2 * pull * weights
            return pull * weights @ weights - share @ np.log(likelihood), gradient

        start = np.random.default_rng(0).normal(0, 0.1, ends[-1])
        lowest = np.full(ends[-1], -np.inf)
        lowest[ends[1] : ends[2]] = (_LEAST_SLOPE - _PRIOR_SLOPE) / wider
        bounds, options = [(low, None) for low in lowest], {"maxiter": _ITERATIONS}
        return model(minimize(loss, start, jac=True, bounds=bounds, options=options).x)
