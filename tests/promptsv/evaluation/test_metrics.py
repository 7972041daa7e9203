import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtri

from promptsv.errors import PromptsvError
from promptsv.evaluation.metrics import Costs, eer, error_curve, min_cllr, normal_deviate

tied_scores = st.lists(st.integers(-4, 4), min_size=1, max_size=12)
quick = settings(derandomize=True, deadline=None, max_examples=100)


def plain_roc(targets, nontargets):
    return [
        (np.mean(np.less(targets, threshold)), np.mean(np.greater_equal(nontargets, threshold)))
        for threshold in [*sorted({*targets, *nontargets}), math.inf]
    ]


@pytest.mark.parametrize(
    ("targets", "nontargets", "expected"),
    [
        ([2, 3], [0, 1], 0),
        ([0, 1], [2, 3], 100),
        ([1, 1, 1], [1, 1], 50),
        ([1, 3, 4, 5], [0, 0, 0, 2], 25),
        ([1, 2], [0, 0, 1], 20),  # on the tie's line from (0, 1/3) to (1/2, 0)
    ],
)
def test_eer_of_worked_examples(targets, nontargets, expected):
    assert eer(targets, nontargets) == pytest.approx(expected)


def test_an_empty_class_is_said_to_be_empty():
    with pytest.raises(PromptsvError, match="no non-target trials"):
        eer([1], [])


@quick
@given(tied_scores, tied_scores)
def test_eer_and_min_dcf_equal_a_sweep_over_every_threshold(targets, nontargets):
    roc = plain_roc(targets, nontargets)
    (m0, f0), (m1, f1) = next((a, b) for a, b in pairwise(roc) if b[0] >= b[1])
    assert eer(targets, nontargets) == pytest.approx(
        100 * (m1 * f0 - m0 * f1) / (m1 - m0 + f0 - f1)
    )
    curve = error_curve(targets, nontargets)
    assert Costs().dcf(curve.miss, curve.false_accept).min() == pytest.approx(
        min(miss + 9.9 * false_accept for miss, false_accept in roc)
    )


@quick
@given(tied_scores, tied_scores)
def test_min_cllr_equals_pooling_adjacent_violators_by_hand(targets, nontargets):
    pools = []
    for score in sorted({*targets, *nontargets}):
        pool = np.array([np.mean(np.equal(scores, score)) for scores in (targets, nontargets)])
        while pools and pools[-1][0] / pools[-1].sum() > pool[0] / pool.sum():
            pool += pools.pop()
        pools.append(pool)
    bits = sum(-mass * math.log2(mass / pool.sum()) for pool in pools for mass in pool if mass)
    assert min_cllr(error_curve(targets, nontargets)) == pytest.approx(bits / 2, abs=1e-9)


@pytest.mark.parametrize("parameters", [(0, 1, 1), (1, 1, 1), (0.5, 0, 1), (0.5, 1, math.nan)])
def test_meaningless_costs_are_refused(parameters):
    with pytest.raises(PromptsvError, match="between 0 and 1"):
        Costs(*parameters)


def test_normal_deviates_equal_scipys():
    rates = np.r_[np.logspace(-8, -1, 50), np.linspace(0.1, 0.9999, 50)]
    assert normal_deviate(rates) == pytest.approx(ndtri(rates), abs=1e-6)
