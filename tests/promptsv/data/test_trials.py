import numpy as np
import pytest

from promptsv.data.trials import TrialList, TrialType, read_trials
from promptsv.errors import InputError

LIST = (
    "model\tutterance\tprompt\ttype\tgroup\n"
    "13\t007\tone two\ttarget-correct\tf\n"
    '1\tNA\t"""zwölf"" it is"\timposter-wrong\tm\n'
    '1\tNA\t"""zwölf"" it is"\timposter-wrong\tm\n'
)


def read(folder, text):
    (folder / "list.tsv").write_text(text, encoding="utf-8")
    return read_trials(folder / "list.tsv")


def test_ids_stay_as_given_and_a_whole_trial_may_recur(tmp_path):
    trials = read(tmp_path, LIST)
    assert [trials.models[code] for code in trials.model] == ["13", "1", "1"]
    assert trials.utterances == ["007", "NA"]
    assert trials.prompts[trials.prompt[2]] == '"zwölf" it is'
    assert trials.type.tolist() == [TrialType.TARGET_CORRECT, *[TrialType.IMPOSTER_WRONG] * 2]


@pytest.mark.parametrize("text", [LIST, "model\tutterance\na\tb\n"])
def test_a_list_survives_saving_and_loading(tmp_path, text):
    (trials := read(tmp_path, text)).save(tmp_path / "trials.npz")
    np.testing.assert_equal(vars(TrialList.load(tmp_path / "trials.npz")), vars(trials))


def test_types_are_read_in_their_usual_spellings(tmp_path):
    trials = read(tmp_path, "model,utterance,type\na,b,Impostor_Correct\n\na,c,TW\na,d,non-target")
    names = [str(TrialType(code)) for code in trials.type]
    assert names == ["imposter-correct", "target-wrong", "nontarget"]
    assert trials.line(1) == 4


def test_all_problems_are_listed_at_once(tmp_path):
    with pytest.raises(InputError) as caught:
        read(tmp_path, "model,utterance,type\n,b,target\na,b,maybe\na,c,maybe\na,c\n")
    assert [(problem.line, problem.what) for problem in caught.value.problems] == [
        (2, "the model is missing"),
        (5, "the type is missing"),
        (3, "'maybe' is not a trial type (also on 1 more line)"),
    ]
