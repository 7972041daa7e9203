import csv
import hashlib
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findfont
from typer.testing import CliRunner

from promptsv.cli import app
from promptsv.commands.evaluate import evaluate
from promptsv.data.scores import read_key
from promptsv.errors import PromptsvError
from promptsv.evaluation.speakers import read_speakers
from tests.documented import example


def test_files_of_the_same_name_are_compared_in_one_table_and_plot(tmp_path, capsys):
    (tmp_path / "key.txt").write_text("a x target\na y nontarget\nb x nontarget\nb y target\n")
    for system, scores in [("good", "3\n0\n1\n2\n"), ("tied", "1\n1\n1\n1\n")]:
        (tmp_path / system).mkdir()
        (tmp_path / system / "scores").write_text(scores)
    out = tmp_path / "out"

    evaluate(tmp_path / "key.txt", [tmp_path / "good/scores", tmp_path / "tied/scores"], out)

    printed = capsys.readouterr().out
    rows = csv.DictReader(printed.splitlines(), delimiter="\t")
    eers = {row["system"]: float(row["eer"]) for row in rows}
    assert eers == {"good/scores": 0, "tied/scores": 50}
    assert (out / "metrics.tsv").read_text() == printed
    assert [path.name for path in out.glob("det/*.pdf")] == ["key.systems.nontarget.pdf"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Six speakers with two models each, a prompted list, and one score for each pair."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    pairs = [(f"m{m}", f"u{u}", m // 2 == u // 10) for m in range(12) for u in range(60)]
    Path("trials.tsv").write_text(
        "model utterance prompt type\n"
        + "".join(
            f"{model} {test} {prompt} {'T' if same else 'I'}{prompt}\n"
            for model, test, same in pairs
            for prompt in "CW"
        )
    )
    for name, distance in [("ours", 3), ("wespeaker", 1)]:
        lines = [f"{m} {u} {rng.normal() + distance * same}\n" for m, u, same in pairs]
        Path(f"{name}.txt").write_text("".join(sorted(lines)))
    Path("utt2spk").write_text("".join(f"u{u} s{u // 10}\n" for u in range(60)))
    Path("spk2gender").write_text("".join(f"s{s} {'fm'[s % 2]}\n" for s in range(6)))


def run(command):
    result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(result.stdout.splitlines(), delimiter="\t"))


def test_the_documented_commands_give_a_report_and_a_comparison(study):
    metrics = run(example("metrics.md", "promptsv evaluate trials.tsv"))
    assert {row["group"] for row in metrics} == {"all", "f", "m"}
    assert {row["note"] for row in metrics if row["type"] == "target-wrong"} == {
        "ignores the prompt"
    }
    report = Path("paper/report.html").read_text()
    assert hashlib.sha256(Path("wespeaker.txt").read_bytes()).hexdigest() in report
    assert "WeSpeaker" in Path("paper/tables/eer.tex").read_text()

    row = run(example("metrics.md", "promptsv compare paper"))[0]
    eers = [m["eer"] for m in metrics if (m["group"], m["type"]) == ("all", "imposter-correct")]
    assert (row["type"], [row["first"], row["second"]]) == ("imposter-correct", eers)
    assert float(row["low"]) < float(row["difference"]) < float(row["high"]) < 0
    assert float(row["p"]) < 0.01
    with pytest.raises(PromptsvError, match=r"no system 'x'\. Use one of ours, wespeaker"):
        run("promptsv compare paper ours x")


def files_in(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()
    }


def test_without_speakers_there_is_no_interval_and_no_p_value(study):
    for command, missing in [
        ("evaluate trials.tsv ours.txt wespeaker.txt --out paper", "eer_low"),
        ("compare paper ours wespeaker", "p"),
    ]:
        result = CliRunner().invoke(app, command.split())
        rows = csv.DictReader(result.stdout.splitlines(), delimiter="\t")
        assert {row[missing] for row in rows} == {"NA"}
        assert result.stderr.count("--speakers") == 1


def test_every_plot_and_table_is_linked_from_the_report(study):
    Path("trials.tsv").rename("snr<5 #1.tsv")
    run("promptsv evaluate 'snr<5 #1.tsv' ours.txt --out paper --all-plots")
    links = set(map(unquote, re.findall('href="([^"]*)', Path("paper/report.html").read_text())))
    assert links == {name for name in files_in("paper") if re.search(r"\.(pdf|tex|md|tsv)$", name)}


def test_a_second_evaluation_leaves_only_its_own_results_and_the_users_files(study):
    first = "promptsv evaluate trials.tsv ours.txt --speakers utt2spk --groups spk2gender"
    run(f"{first} --out paper")
    Path("paper/tables/mine.tex").write_text("mine")
    Path("paper/tables/eer.tex").write_text("edited")
    Path("trials.tsv").rename("dev.tsv")
    for out in ("paper", "fresh"):
        run(f"promptsv evaluate dev.tsv wespeaker.txt --out {out}")
    own = {"tables/mine.tex": b"mine", "tables/eer.yours-1.tex": b"edited"}
    assert files_in("paper") == files_in("fresh") | own


@pytest.mark.parametrize("out", ["results", "results/digits", "results/digits/tables", "unzipped"])
def test_a_runs_results_are_not_replaced(study, out):
    made = ["_shared/run/lock", "digits/.source.json", "digits/report.html", "digits/tables/.made"]
    for path in [*(Path("results", name) for name in made), Path("unzipped/work/summaries/a.json")]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("of a run")
    before = files_in(".")
    with pytest.raises(PromptsvError, match=f"{out} holds the results of a run"):
        run(f"promptsv evaluate trials.tsv ours.txt --out {out}")
    assert files_in(".") == before


@pytest.mark.slow
def test_a_missing_font_is_one_line_and_is_used_once_it_is_installed(study, tmp_path):
    letter = 0x10FFF0  # for private use, so that no real font has it

    def notes():
        command = [Path(sys.executable).with_name("promptsv"), "evaluate", "trials.tsv", "ours.txt"]
        command += ["--speakers", "utt2spk", "--out", "paper", "--label", f"ours={chr(letter)}"]
        home = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
        done = subprocess.run(command, env=home, check=True, capture_output=True, text=True)
        return done.stderr.splitlines()[:-1]

    (note,) = notes()
    assert f"boxes for {chr(letter)}. Install" in note
    font = TTFont(findfont("DejaVu Serif"))
    for table in font["cmap"].tables:
        table.cmap |= {letter: "A"} if table.format == 12 else {}
    for name in (1, 4, 6, 16):
        font["name"].removeNames(nameID=name)
        font["name"].setName("Mine", name, 3, 1, 0x409)
    Path("fonts").mkdir()
    font.save("fonts/mine.ttf")
    assert notes() == []
    assert b"+Mine" in Path("paper/det/trials.systems.imposter-correct.pdf").read_bytes()


@pytest.mark.parametrize("lines", [None, "".join(f"m{m} s{m // 2}\n" for m in range(12))])
def test_a_model_or_a_test_has_the_speaker_of_its_target_trials(study, lines):
    if lines:
        Path("utt2spk").write_text(lines)
    trials = read_key(Path("trials.tsv")).trials
    speakers = read_speakers(Path("utt2spk"), trials)
    assert len(speakers.names) == 6
    assert np.array_equal(speakers.model == speakers.test, trials.type < 2)


@pytest.mark.parametrize(
    ("lines", "message"),
    [("u0 s0\n", "'u1' has no speaker .59 of 60"), ("u0 a\nu0 b\n", "line 2: 'u0' has 'a'")],
)
def test_a_faulty_speakers_is_refused(study, lines, message):
    Path("utt2spk").write_text(lines)
    with pytest.raises(PromptsvError, match=message):
        run("promptsv evaluate trials.tsv ours.txt --speakers utt2spk")


def test_the_version_is_that_of_the_package():
    assert CliRunner().invoke(app, ["--version"]).stdout.split()[:2] == [
        "promptsv",
        version("promptsv"),
    ]
