from dataclasses import replace

import numpy as np

from promptsv.text.competitors import Edit
from promptsv.text.evidence import Evidence
from promptsv.text.model import TextModel
from tests.format_sample import SAMPLES


def test_a_model_of_format_1_rejects_a_swap_that_its_measures_miss():
    model, _ = TextModel.load(SAMPLES / "1/verifier/text")
    edits = np.full((2, len(Edit)), -50.0)
    right = Evidence(np.array([0.1, -70, 0, 0, -1.5]), *np.ones((3, 2)), edits)
    edits = edits + 65 * (np.arange(len(Edit)) == Edit.SWAPPED)
    swapped = replace(right, margins=edits)
    assert model.llrs(right)[0] > model.wrong_prompts.threshold(0.01).llr
    assert model.llrs(swapped)[0] < model.wrong_prompts.threshold(0.1).llr
