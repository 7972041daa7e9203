import subprocess
import sys

import numpy as np
import pytest

from promptsv.data.scores import read_key, read_scores, write_scores
from promptsv.errors import InputError

KEY = "1 007 target\n1 NA nontarget\n13 007 nontarget\n"
SCORES = "13 007 -2\n1 007 1.5\n1 NA 1e-1\n"
NUMBERED = "0 1 target\n0 2 nontarget\n1 2 nontarget\n"
RECURRING = "model\tutterance\tprompt\ttype\na\tb\tone\tTC\na\tb\ttwo\tTW\na\tc\tone\tIC\n"


def read(folder, key, scores):
    (folder / "key").write_text(key)
    (folder / "scores").write_text(scores)
    key = read_key(folder / "key")
    return key.trials.should_pass().tolist(), read_scores(folder / "scores", key).tolist()


@pytest.mark.parametrize(
    ("key", "scores"),
    [
        pytest.param(KEY, SCORES, id="Kaldi"),
        pytest.param(
            KEY.replace(" ", ";"), "13;007;\u22122\n1;007;1,5\n1;NA;0,1\n", id="spreadsheet"
        ),
        pytest.param(KEY, "13  007\t-2 nontarget\n\n1 007 +1.5 target\n1 NA .1 x\n", id="labelled"),
        pytest.param(
            "1 a/1.wav a/2.wav\n0 a/1.wav b/4.wav\n0 b/4.wav a/2.wav\n",
            "0.1 a/1.wav b/4.wav\n1.5 a/1.wav a/2.wav\n-2 b/4.wav a/2.wav\n",
            id="VoxCeleb",
        ),
        pytest.param(
            "model-id evaluation-file-id trial-type\nm1 e1 TC\nm1 e2 TW\nm2 e1 IC\n",
            "1.5\n0.1\n-2\n",
            id="SdSV",
        ),
        pytest.param(
            "modelid\tsegmentid\tside\ttargettype\tgender\n"
            "m\ts\ta\ttarget\tmale\nm\ts\tb\tnontarget\tmale\nn\ts\ta\tnontarget\tmale\n",
            "modelid\tsegmentid\tside\tLLR\nm\ts\tb\t0.1\nm\ts\ta\t1.5\nn\ts\ta\t-2\n",
            id="NIST",
        ),
        pytest.param(KEY, "007 13 -2\n007 1 1.5\nNA 1 .1\n", id="the test before the model"),
        pytest.param(KEY, "13 007 0 -2\n1 007 1 1.5\n1 NA 0 .1\n", id="label before the score"),
        pytest.param(KEY, "13 007 -2 0\n1 007 1.5 1\n1 NA .1 0\n", id="label after the score"),
        pytest.param(KEY, "13 007 imp -2\n1 007 tgt 1.5\n1 NA imp .1\n", id="word before it"),
        pytest.param(NUMBERED, "-2 1 2\n1.5 0 1\n.1 0 2\n", id="numbers, the score first"),
        pytest.param(NUMBERED, "0 1 2 -2\n1 0 1 1.5\n0 0 2 .1\n", id="numbers, the label first"),
        pytest.param(NUMBERED, "1 2 0 -2\n0 1 1 1.5\n0 2 0 .1\n", id="numbers, names first"),
        pytest.param(
            "".join(
                f"{a} {b} alaw loc_tx bonafide {c} notrim eval\n"
                for a, b, c in map(str.split, KEY.splitlines())
            ),
            SCORES,
            id="ASVspoof",
        ),
        pytest.param(RECURRING, "a b 1.5\na b 0.1\na c -2\n", id="recurring pairs"),
    ],
)
def test_every_format_gives_the_same_labelled_scores(tmp_path, key, scores):
    assert read(tmp_path, key, scores) == ([True, False, False], [1.5, 0.1, -2])


@pytest.mark.parametrize(
    ("key", "scores", "message"),
    [
        (KEY, "1 007 1\n1 NA 2\n", r"trial 13 007 \(.*key, line 3\) has no score"),
        (KEY, SCORES + "13 NA 0\n", "line 4: trial 13 NA is not in the trial list"),
        (KEY, SCORES + "1 NA 0\n", "line 4: trial 1 NA has been scored already"),
        (KEY, SCORES.replace("1.5", "-inf"), "line 2: trial 1 007 has the score '-inf'"),
        (KEY, SCORES.replace("-2", "1,234"), "line 1: trial 13 007 has the score '1,234'"),
        (KEY, "1\nnan\n3\n", r"line 2: trial 1 NA .* has the score 'nan'"),
        (KEY, "1\n2\n", "trial 13 007 .* has no score"),
        (KEY, "1\n2\n3\n4\n", "line 4: trial number 4 is not in the trial list"),
        (KEY, "\n", "the file is empty"),
        (RECURRING, "a b 1\na c 2\na b 3\n", "line 2: expected the score of trial a b"),
        (RECURRING, "a b 1\n", "trial a c .* has no score"),
        ("1 a 0\n0 b 1\n", SCORES, r"not clear which column .*\(column 1 or column 3\)"),
        (KEY, SCORES.replace("\n", " 0.5\n"), r"may be in column 3 \('-2'\) or 4 \('0.5'\)"),
        ("model-id evaluation-file-id\nm e\n", "1\n", "no column says which trials are targets"),
    ],
)
def test_faults_name_the_trial(tmp_path, key, scores, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, key, scores)


def test_one_score_for_each_pair_serves_all_its_prompts(tmp_path):
    assert read(tmp_path, RECURRING, "a c -2\na b 1.5\n")[1] == [1.5, 1.5, -2]


def test_pairs_of_other_lists_are_skipped_only_if_allowed(tmp_path):
    with pytest.raises(InputError, match="line 1: trial x y is not in the trial list"):
        read(tmp_path, RECURRING, "x y 0\na c -2\nx z 0\na b 1.5\n")
    scores = read_scores(tmp_path / "scores", read_key(tmp_path / "key"), allow_others=True)
    assert scores.tolist() == [1.5, 1.5, -2]


def test_written_scores_keep_every_digit(tmp_path):
    (tmp_path / "key").write_text(KEY)
    scores = np.array([1.5, -100, 1 / 3], np.float32)
    write_scores(tmp_path / "scores", read_key(tmp_path / "key").trials, scores)
    assert (tmp_path / "scores").read_text() == "1 007 1.5\n1 NA -100\n13 007 0.33333334\n"


def test_reading_a_list_and_writing_its_scores_imports_no_pandas(tmp_path):
    """Arrow imports it at many calls, which takes longer than a job's own work."""
    (tmp_path / "key").write_text(RECURRING.replace("one", "zwölf"), encoding="utf-8")
    script = (
        "import sys, numpy, promptsv.data.scores as s; from pathlib import Path;"
        "s.write_scores(Path('out'), s.read_key(Path('key')).trials, numpy.ones(3));"
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"False\n"
