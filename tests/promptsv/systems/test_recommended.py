import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptsv.data.trials import TrialType, read_trials
from promptsv.evaluation.metrics import eer
from promptsv.learning.calibration import against_any, joint_llr, joint_threshold
from promptsv.text.competitor_odds import SLIP_RATE
from promptsv.text.model import with_slips

LLRS = st.floats(-90, 90)


def test_the_joint_llr_of_a_worked_example():
    # Each alternative has half of the prior: 1 / (1/2 x 1/3 + 1/2 x 1/6)
    assert joint_llr([np.log([3.0]), np.log([6.0])]) == pytest.approx([math.log(4)])


@given(LLRS, LLRS, LLRS, LLRS)
def test_one_strong_part_cannot_buy_off_the_other(voice, text, voice_threshold, text_threshold):
    if joint_llr([voice, text]) > joint_threshold([voice_threshold, text_threshold]) + 1e-9:
        assert voice > voice_threshold
        assert text > text_threshold


@given(LLRS, LLRS)
def test_slips_are_a_mixture_of_the_three_likelihoods(different, near_miss):
    right, prior = 0, 0.05
    other = np.logaddexp(math.log(1 - prior) - different, math.log(prior) - near_miss)
    reader = np.logaddexp(math.log(1 - SLIP_RATE) + right, math.log(SLIP_RATE) - near_miss)
    found = with_slips(right - other, different - near_miss, prior)
    assert np.exp(-abs(found)) == pytest.approx(np.exp(-abs(reader - other)), rel=1e-6, abs=1e-9)


def test_a_slip_of_the_right_person_beats_a_doubtful_voice_and_other_words_do_not():
    def score(voice, different, near_miss):
        text = against_any([different, near_miss], [0.95, 0.05])
        return joint_llr([voice, with_slips(text, different - near_miss, 0.05)])

    assert score(8, 9, 3) > score(8, 9, -3) > score(8, 9, -6) > score(0, 9, 3) > score(8, -4, -6)


def test_recommended_rejects_replays_that_the_papers_score_accepts(datasets, results):
    types = read_trials(datasets["digits"] / "trials/test.tsv").type

    def replay_eer(system):
        scores = np.loadtxt(results / f"digits/scores/test/{system}.txt", usecols=2)
        return eer(
            scores[types == TrialType.TARGET_CORRECT], scores[types == TrialType.TARGET_WRONG]
        )

    assert replay_eer("recommended") < replay_eer("si-alignment") / 2
