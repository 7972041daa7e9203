"""Detection metrics. A trial is accepted when its score is at least the threshold.

Functions of `miss` and `false_accept` rates work along the last axis, so that they serve one
curve and a stack of bootstrap replicates alike.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from promptsv.errors import PromptsvError

# A table of the normal distribution, since scipy takes longer to load than a list to evaluate.
_DEVIATES = np.linspace(-6, 6, 12001)
_RATES = np.array([math.erfc(-deviate / math.sqrt(2)) / 2 for deviate in _DEVIATES.tolist()])


@dataclass(frozen=True)
class Costs:
    """The parameters of the detection cost function; by default, text-dependent evaluations'."""

    p_target: float = 0.01
    c_miss: float = 10.0
    c_fa: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.p_target < 1 and 0 < self.c_miss < math.inf and 0 < self.c_fa < math.inf):
            raise PromptsvError(f"{self}: Ptarget must be between 0 and 1, and costs above 0.")

    def __str__(self) -> str:
        return f"Ptarget {self.p_target:g}, Cmiss {self.c_miss:g}, Cfa {self.c_fa:g}"

    @property
    def bayes_threshold(self) -> float:
        """The best threshold for scores that are natural-log likelihood ratios."""
        return math.log(self.c_fa * (1 - self.p_target) / (self.c_miss * self.p_target))

    def dcf(self, miss: np.ndarray, false_accept: np.ndarray) -> np.ndarray:
        """The detection cost, relative to the better of always accepting and always rejecting."""
        miss_weight, fa_weight = self.c_miss * self.p_target, self.c_fa * (1 - self.p_target)
        return (miss_weight * miss + fa_weight * false_accept) / min(miss_weight, fa_weight)


class ErrorCurve(NamedTuple):
    """Error rates at rising thresholds, from accepting everything to rejecting everything."""

    thresholds: np.ndarray
    miss: np.ndarray
    false_accept: np.ndarray


def normal_deviate(rate: ArrayLike) -> np.ndarray:
    """Where a rate lies on the axis of a DET plot. Rates of 0 and 1 lie at -6 and 6."""
    return np.interp(np.asarray(rate, float), _RATES, _DEVIATES)


def error_curve(targets: ArrayLike, nontargets: ArrayLike, *extra_thresholds: float) -> ErrorCurve:
    """Every corner of the ROC. Tied scores move together, along one straight segment.

    The curve can only turn at and just above a target's score, so its size does not depend on
    the number of non-targets.
    """
    targets, nontargets = (np.sort(np.asarray(each, np.float64)) for each in (targets, nontargets))
    if empty := empty_class(len(targets), len(nontargets)):
        raise PromptsvError(f"There are {empty}, so error rates are not defined.")
    corners = np.r_[-np.inf, targets, np.nextafter(targets, np.inf), np.inf]
    thresholds = np.union1d(corners, extra_thresholds)
    accepted = len(nontargets) - np.searchsorted(nontargets, thresholds)
    missed = np.searchsorted(targets, thresholds)
    return ErrorCurve(thresholds, missed / len(targets), accepted / len(nontargets))


def empty_class(targets: int, nontargets: int) -> str:
    """Says which class has no trials, if one has none."""
    classes = (("target", targets), ("non-target", nontargets))
    return " and ".join(f"no {name} trials" for name, count in classes if count == 0)


def equal_error_rate(miss: np.ndarray, false_accept: np.ndarray) -> np.ndarray:
    """Where the straight line between two neighbouring points crosses miss = false accept."""
    around = np.argmax(miss >= false_accept, axis=-1, keepdims=True) - np.array([1, 0])
    (m0, m1), (f0, f1) = (np.take_along_axis(rate, around, -1).T for rate in (miss, false_accept))
    return m0 + (m1 - m0) * (f0 - m0) / ((f0 - m0) + (m1 - f1))


def eer(target_scores: ArrayLike, nontarget_scores: ArrayLike) -> float:
    """The interpolated equal error rate, in percent."""
    curve = error_curve(target_scores, nontarget_scores)
    return 100 * float(equal_error_rate(curve.miss, curve.false_accept))


def min_cllr(curve: ErrorCurve) -> float:
    """Cllr after the best order-preserving calibration, by pooling adjacent violators."""
    pools = np.diff([curve.miss, -curve.false_accept])  # each one's share of both classes
    pools = pools[:, pools.any(axis=0)]
    while not (rises := np.diff(pools[0] / pools.sum(axis=0), prepend=-1) > 0).all():
        pools = np.add.reduceat(pools, np.flatnonzero(rises), axis=1)
    posteriors = pools / pools.sum(axis=0)
    return float(pools[pools > 0] @ np.log2(1 / posteriors[pools > 0])) / 2
