from dataclasses import replace

import numpy as np
import pytest

from promptsv.learning.calibration import Calibration
from promptsv.text.competitors import Edit
from promptsv.text.evidence import Evidence
from promptsv.text.model import TextCalibration, TextModel
from promptsv.verifier import ENGLISH
from tests.format_sample import SAMPLES


@pytest.mark.parametrize(("folder", "passes"), [(ENGLISH, False), (SAMPLES / "2/verifier", True)])
def test_a_doubtful_word_passes_in_a_sentence_and_since_format_3_not_in_a_list(folder, passes):
    model, _ = TextModel.load(folder / "text")
    model = replace(model, calibration=TextCalibration(*(Calibration([0] * 6, n) for n in (9, -2))))
    edits = np.full((2, len(Edit)), -50.0)
    sentence = Evidence(np.zeros(5), *np.ones((2, 2)), np.ones((2, 12)), edits)
    assert model.llrs(sentence)[0] == pytest.approx(np.log(20) - 2, abs=0.01)
    assert (model.llrs(replace(sentence, is_list=True))[0] > 0) == passes


def test_whether_a_wrong_answer_is_a_slip_is_told_by_its_own_fit_if_there_is_one():
    model, _ = TextModel.load(ENGLISH / "text")
    wrong = Evidence(np.zeros(5), *np.ones((2, 2)), np.ones((2, 12)), np.full((2, len(Edit)), -50))

    def replay_llr(*offsets):
        calibration = TextCalibration(*(Calibration([0] * 6, offset) for offset in offsets))
        return replace(model, calibration=calibration).llrs(wrong)[1]

    assert replay_llr(-20, -40) == pytest.approx(np.log(0.08 / 0.05))
    assert replay_llr(-20, -40, -9) == pytest.approx(np.log(0.08 / 0.95) - 9, abs=0.01)


def test_the_english_model_knows_the_words_that_its_prompts_are_drawn_from():
    model, _ = TextModel.load(ENGLISH / "text")
    assert {"Z IY B R AH", "S EH V AH N"} < {*model.drawn_words}
    assert "DH AH" not in model.drawn_words
