"""From raw scores to log-likelihood ratios, and from a false-accept rate to a threshold.

Both are learnt from trials of background speakers that the scoring models did not train on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from promptsv.errors import PromptsvError

_NEWTON_STEPS = 50
_RIDGE = 1e-4
# Trials of one speaker are far from independent. This many of them count as new evidence.
_EVIDENCE_A_SPEAKER = 20
_LEAST_FALSE_ACCEPTS, _LEAST_PAIRS = 10, 3
_SUMMARY_POINTS = 64
# The tail of calibrated non-target LLRs falls about as exp(-llr). This leaves a margin.
_TAIL_SCALE = 1.3
_SLIP_LLRS, _SLIP_EVIDENCE, _SLIP_SLOPE = (-1.2, 3), 1.5, 0.02


@dataclass(frozen=True)
class Calibration:
    """llr = scores @ weights + offset. `asdict` gives JSON, and `Calibration(**json)` reads it."""

    weights: list[float]
    offset: float

    STORED_AS = ("weights", "offset")

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """[..., k] -> [...]"""
        return scores @ np.asarray(self.weights, scores.dtype) + self.offset

    @classmethod
    def fit(cls, targets: np.ndarray, nontargets: np.ndarray, speakers: int) -> Self:
        """Logistic regression on [trials, k] scores, with equal weight for the two classes.

        The labels are softened as by Platt, the more so the fewer the speakers, so that scores
        which separate a small sample perfectly do not become certainties.
        """
        if not len(targets) or not len(nontargets):
            raise PromptsvError("Calibration needs both target and non-target trials.")
        scores = np.concatenate([targets, nontargets], dtype=np.float64)
        counts = np.array([len(targets), len(nontargets)])
        doubt = 1 / (min(counts.min(), speakers * _EVIDENCE_A_SPEAKER) + 2)
        labels, share = np.repeat([1 - doubt, doubt], counts), np.repeat(0.5 / counts, counts)
        mean = share @ scores
        spread = np.maximum(np.sqrt(share @ (scores - mean) ** 2), 1e-9)
        design = np.column_stack([(scores - mean) / spread, np.ones(len(scores))])
        ridge = _RIDGE * np.eye(design.shape[1])
        solution = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            posterior = 0.5 + 0.5 * np.tanh(design @ solution / 2)
            gradient = design.T @ (share * (posterior - labels)) + ridge @ solution
            hessian = (design.T * (share * posterior * (1 - posterior))) @ design + ridge
            step = np.linalg.solve(hessian, gradient)
            solution -= step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-8:
                break
        weights = solution[:-1] / spread
        return cls(weights.tolist(), float(solution[-1] - weights @ mean))


@dataclass(frozen=True)
class Threshold:
    """Accept above `llr`. `caveat` says so when the background was too small to measure it."""

    llr: float
    caveat: str | None


@dataclass(frozen=True)
class NontargetSummary:
    """The upper tail of held-out non-target LLRs: the share `rates[i]` exceeded `llrs[i]`.

    `asdict` gives JSON, and `NontargetSummary(**json)` reads it.
    """

    rates: list[float]  # rising, from the lowest that the trials can measure
    llrs: list[float]
    speakers: int
    trials: int
    floor: float | None = None  # no threshold is lower

    STORED_AS = ("rates", "llrs", "speakers", "trials", "floor")

    @classmethod
    def of(cls, llrs: np.ndarray, speakers: int, pairs: float = math.inf) -> Self:
        """A rate is measurable if it means ten trials, and three of the imposters' `pairs`."""
        lowest = min(0.5, max(_LEAST_FALSE_ACCEPTS / len(llrs), _LEAST_PAIRS / pairs))
        rates = np.geomspace(lowest, 1, _SUMMARY_POINTS)
        quantiles = np.quantile(llrs, 1 - rates, method="higher")
        return cls(rates.tolist(), quantiles.tolist(), speakers, len(llrs))

    def threshold(self, false_accept_rate: float) -> Threshold:
        """The LLR that this share of non-target trials exceeds. The rate is a fraction."""
        if not (isinstance(false_accept_rate, Real) and 0 < false_accept_rate < 1):
            raise PromptsvError(
                f"The false-accept rate must lie between 0 and 1, not {false_accept_rate}. "
                "Write 1% as 0.01."
            )
        lowest, floor = self.rates[0], -math.inf if self.floor is None else self.floor
        if false_accept_rate >= lowest:
            llr = np.interp(math.log(false_accept_rate), np.log(self.rates), self.llrs)
            return Threshold(max(float(llr), floor), None)
        return Threshold(
            max(self.llrs[0] + _TAIL_SCALE * math.log(lowest / false_accept_rate), floor),
            f"{self.speakers} background speakers and {self.trials:,} held-out trials are too few "
            f"to measure a false-accept rate below {100 * lowest:.2g}%, so the threshold for "
            f"{100 * false_accept_rate:.2g}% is extrapolated. Train on more speakers.",
        )


def against_any(llrs: Sequence[np.ndarray], priors: Sequence[float]) -> np.ndarray:
    """From LLRs against each of several alternatives, the LLR against their mixture."""
    terms = [math.log(prior) - llr for llr, prior in zip(llrs, priors, strict=True)]
    return -np.logaddexp.reduce(terms, axis=0)


def forgiving_slips(text_llr: ArrayLike) -> np.ndarray:
    """A text LLR as evidence against a replay alone. It keeps the order of the LLRs.

    A middling one means about the right words, with one that is unclear. That is far more often a
    reader's slip than a replay, and must not put the right person below imposters who read well.
    """
    llr, (low, high) = np.asarray(text_llr, np.float64), _SLIP_LLRS
    return np.where((low < llr) & (llr < high), _SLIP_EVIDENCE + _SLIP_SLOPE * llr, llr)


def joint_llr(llrs: Sequence[ArrayLike]) -> np.ndarray:
    """That all claims hold, against that the weakest of the n is false: its LLR plus log n."""
    return np.min(np.array(llrs), axis=0) + math.log(len(llrs))


def joint_threshold(thresholds: Sequence[ArrayLike]) -> float:
    """A `joint_llr` above this has every part above its own threshold."""
    return float(np.max(np.array(thresholds))) + math.log(len(thresholds))


def least_margin(llrs: Sequence[ArrayLike], thresholds: Sequence[ArrayLike]) -> np.ndarray:
    """How far the weakest part lies above its own threshold. A login accepts above zero."""
    return np.min([np.subtract(*part) for part in zip(llrs, thresholds, strict=True)], axis=0)
