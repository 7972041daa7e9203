import csv
import io
import random

import pytest
from typer.testing import CliRunner

from promptsv.cli import app
from promptsv.corpora import import_corpus
from promptsv.errors import InputError
from promptsv.inputs.check import check_dataset
from tests.promptsv.corpora.files import entries, trial_rows, write_audio

HEADER = ["audio", "speaker", "text", "gender", "session"]
SPEAKERS = ("007", "1", "13", "NA", "Zoë", "Ann Lee", "g", "h")
TEXTS = ("one, two", "two three", "three one", "one one")
ROWS = [
    [f"my audio/{speaker} {n}.wav", speaker, text, "mf"[index % 2], f"day{n // 2}"]
    for index, speaker in enumerate(SPEAKERS)
    for n, text in enumerate(TEXTS)
]


@pytest.fixture
def save(tmp_path):
    for row in ROWS:
        write_audio(tmp_path / row[0])

    def write(rows, top="", **dialect):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(rows)
        (tmp_path / "table.csv").write_bytes((top + text.getvalue()).encode())
        return tmp_path / "table.csv"

    return write


def imported(table, name, **options):
    import_corpus("recordings", table, table.parent / name, options)
    return table.parent / name


def contents(dataset):
    return {p.relative_to(dataset): p.read_text() for p in dataset.rglob("*") if p.is_file()}


def test_speakers_sessions_and_trial_types_follow_the_table(save):
    dataset = imported(save([HEADER, *ROWS]), "out")
    assert check_dataset(dataset) == []
    row_of = {row[0].replace(" ", "_"): row for row in ROWS}
    trained = {row_of[name][1] for name in entries(dataset / "background/text")}
    models = {
        m: [row_of[u] for u in ids.split()] for m, ids in entries(dataset / "enrollments").items()
    }
    assert len(trained) == len(models) == 4
    trials = trial_rows(dataset / "trials/test.tsv")
    assert len({trial[3] for trial in trials}) == 4
    for model, utterance, prompt, kind, group in trials:
        _, speaker, text, gender, session = row_of[utterance]
        is_target = speaker == models[model][0][1]
        assert speaker not in trained and gender == group[0] == models[model][0][3]
        assert kind.startswith("target") == is_target
        assert kind.endswith("correct") == (prompt == text)
        assert not is_target or session not in {row[4] for row in models[model]}


def test_only_the_seed_changes_the_result(save):
    clean = contents(imported(save([HEADER, *ROWS]), "clean"))
    rows = [
        ["File", "Speaker", "Transcript", "Sex", "Session"],
        [],
        *random.Random(0).sample(ROWS, 32),
    ]
    table = save(rows, top="\ufeffOur recordings\r\n", delimiter=";")
    assert contents(imported(table, "messy")) == clean
    assert contents(imported(table, "reseeded", seed=1)) != clean


def test_one_shared_phrase_still_gives_wrong_prompts(save):
    dataset = imported(save([HEADER[:3], *([*row[:2], "Open the door"] for row in ROWS)]), "out")
    prompts = {row[2] for row in trial_rows(dataset / "trials/test.tsv")}
    assert prompts == {"Open the door", "the door open"}


def test_all_faults_of_the_table_come_at_once(save):
    faults = [
        ["absent.wav", "g", "one", "m", "day0"],
        ROWS[0],
        [ROWS[1][0], "zoë", "", "x", "day0"],
        [ROWS[2][0], "007", "one", "f", ""],
    ]
    with pytest.raises(InputError) as raised:
        imported(save([HEADER, ROWS[0], *ROWS[3:], *faults]), "out")
    assert sorted(problem.line for problem in raised.value.problems) == [32, 33, 34, 34, 34, 35, 35]


def test_too_few_speakers_are_explained(save):
    with pytest.raises(InputError, match="at least three speakers"):
        imported(save([HEADER, *ROWS[:8]]), "out")


def test_the_check_command_points_at_the_tables_own_lines(save):
    table = save([HEADER, *ROWS])
    assert CliRunner().invoke(app, ["check", str(table)]).output == f"{table} has no problems.\n"
    (table.parent / ROWS[5][0]).write_text("not audio")
    (problem,) = CliRunner().invoke(app, ["check", str(table)]).exception.problems
    assert (problem.file, problem.line) == (table, 7)
