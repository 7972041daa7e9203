import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptsv.calibration import joint_llr, joint_threshold
from promptsv.evaluation.metrics import eer
from promptsv.inputs.trials import TrialType, read_trials

LLRS = st.floats(-90, 90)


def test_the_joint_llr_of_a_worked_example():
    # Likelihood ratios of 3 and 6 against two equally likely alternatives: 1 / (1/6 + 1/12) = 4.
    assert joint_llr([np.log([3.0]), np.log([6.0])]) == pytest.approx([math.log(4)])


@given(LLRS, LLRS, LLRS, LLRS)
def test_one_strong_part_cannot_buy_off_the_other(voice, text, voice_threshold, text_threshold):
    joint = joint_llr([np.array(voice), np.array(text)])
    if joint > joint_threshold([voice_threshold, text_threshold]) + 1e-9:
        assert voice > voice_threshold
        assert text > text_threshold


def test_recommended_rejects_replays_that_the_papers_score_accepts(datasets, results):
    types = read_trials(datasets["digits"] / "trials/test.tsv").type

    def replay_eer(system):
        scores = np.loadtxt(results / f"digits/scores/test/{system}.txt", usecols=2)
        return eer(
            scores[types == TrialType.TARGET_CORRECT], scores[types == TrialType.TARGET_WRONG]
        )

    assert replay_eer("recommended") < replay_eer("si-alignment") / 2
