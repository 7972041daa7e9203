"""The examples of docs/metrics.md and docs/report.md, in one run."""

import base64
import csv
import gzip
import html
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from praatio import textgrid
from typer.testing import CliRunner

from kaldi_local.runner import locate
from promptsv import Verifier
from promptsv.cli import app
from promptsv.data.dataset import read_enrollments
from promptsv.errors import PromptsvError
from promptsv.evaluation.decoding_accuracy import edit_distance
from promptsv.evaluation.metrics import eer
from tests.documented import example
from tests.workflow.project import Project, replaced

pytestmark = pytest.mark.slow


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


@pytest.fixture(scope="module")
def paper(finished, tmp_path_factory):
    """The outside scores lie far below the rejecting score, and are too close for float32."""
    project = finished.copied(tmp_path_factory.mktemp("paper")).only("digits")
    (project.folder / "wespeaker").mkdir()
    rng = np.random.default_rng(0)
    for path in (finished.folder / "digits/trials").iterdir():
        pairs = {
            (t["model"], t["utterance"], t["type"][0] == "t") for t in rows_of(path.read_text())
        }
        lines = (
            f"{m} {u} {1e-5 * (rng.normal() + 2 * same) - 500!r}\n" for m, u, same in sorted(pairs)
        )
        (project.folder / f"wespeaker/{path.stem}.txt").write_text("".join(lines))
    systems = example("metrics.md", "scoring: outside").replace(": dev", ": test")
    project = project.changed(**yaml.safe_load(systems))
    project = project.changed(**yaml.safe_load(example("report.md", "max_percent")))
    more = {
        "halved": {"scoring": "fusion", "parts": ["wespeaker"], "weights": [0.5]},
        "joint": {"scoring": "recommended", "parts": ["calibrated"]},
        "share": {"scoring": "interpolated", "model": "hmm", "adaptation": "map", "weight": [0, 1]},
    }
    names = [*project.settings["default_systems"], "si-alignment", *more]
    project = project.changed(systems=more, default_systems=names)
    project.run("all", *shlex.split(example("report.md", "promptsv run").partition(" -- ")[2]))
    return project


@pytest.fixture(scope="module")
def folder(paper):
    return paper.folder / "results/digits"


@pytest.fixture(scope="module")
def listed(finished):
    return rows_of((finished.folder / "digits/trials/test.tsv").read_text())


def scores_of(path):
    return np.array([float(line.split()[2]) for line in path.read_text().splitlines()])


def test_outside_scores_keep_their_eer_alone_and_fused(paper, folder, listed):
    lines = map(str.split, (paper.folder / "wespeaker/test.txt").read_text().splitlines())
    given = {(model, test): float(score) for model, test, score in lines}
    expected = eer(
        *(
            [given[t["model"], t["utterance"]] for t in listed if t["type"] == kind]
            for kind in ("target-correct", "imposter-correct")
        )
    )
    rows = {
        row["system"]: row
        for row in rows_of((folder / "metrics.tsv").read_text())
        if (row["list"], row["group"], row["type"]) == ("test", "all", "imposter-correct")
    }
    assert 5 < expected < 30
    assert [float(rows[name]["eer"]) for name in ("wespeaker", "halved")] == pytest.approx(
        [expected] * 2, abs=1e-4
    )
    assert float(rows["calibrated"]["cllr"]) < 0.8 < float(rows["wespeaker"]["cllr"])
    assert float(rows["fused"]["eer"]) < expected
    assert rows["fused"]["caveat"].startswith("Fitted on test, cross-validated by speaker")
    assert rows["joint"]["caveat"] == rows["calibrated"]["caveat"]


def test_an_extrapolated_threshold_is_owned_up_to_beside_its_rates(results):
    caveats = {
        r["system"]: r["caveat"] for r in rows_of((results / "digits/metrics.tsv").read_text())
    }
    assert "is extrapolated" in caveats["speaker"]
    assert caveats["speaker"] in caveats["recommended"]
    page = html.unescape((results / "digits/report.html").read_text())
    assert [page.count(sentence) for sentence in caveats["speaker"].split(". ")] == [1, 1]
    assert caveats["si-alignment"] == ""


def test_a_development_list_of_another_dataset_is_in_the_reports_config(finished, tmp_path):
    system = {"scoring": "logistic", "parts": ["si-alignment"], "development": "sentences/test"}
    project = finished.copied(tmp_path).changed(
        systems={"mine": system}, datasets={"digits": {"systems": ["mine"]}}
    )
    project.run("dataset-digits")
    page = html.unescape((tmp_path / "results/digits/report.html").read_text())
    assert "Fitted on sentences/test" in page
    printed = yaml.safe_load(re.search("<pre>(.*)</pre>", page, re.S)[1])
    assert Project(tmp_path, printed).plan("dataset-digits") == set()


def test_a_changed_score_file_is_read_again_and_nothing_is_trained(paper):
    with (paper.folder / "wespeaker/test.txt").open("r+") as file:
        size = len(file.read())
        file.write("\n")
        file.flush()
        plan = paper.plan()
        file.truncate(size)
    assert {"match_outside_scores digits test wespeaker", "fit_fusion digits test fused"} <= plan
    assert not any(job.startswith(("train", "align", "enroll")) for job in plan)


def test_an_unknown_development_list_is_refused_before_any_work(paper):
    done = paper.changed(systems={"fused": {"development": "dev"}}).run("--dry-run", check=False)
    assert "digits has no list 'dev'. Use one of test" in done.stdout
    assert "Traceback" not in done.stdout


def test_tables_plots_and_report_follow_the_settings(folder):
    assert "SI alignment, Imposters" in (folder / "tables/main.md").read_text()
    assert "With decoding score" in (folder / "tables/hmm-table-3.tex").read_text()
    for stem in ("alignments.imposter-correct", "sweep.share"):
        assert (folder / f"det/test.{stem}.pdf").read_bytes().startswith(b"%PDF")
    report = (folder / "report.html").read_text()
    assert "Plot test.sweep.share" in report
    assert re.search(r">Kaldi</td><td[^>]*>\S", report)
    assert re.search(r"wespeaker/test.txt</td><td[^>]*>[0-9a-f]{16}<", report)


def ctm(path):
    found = {}
    for name, _, start, duration, label in map(str.split, path.read_text().splitlines()):
        found.setdefault(name, []).append((float(start), float(duration), label))
    return found


def times_in(found):
    return sorted(segment[:2] for own in found.values() for segment in own)


def kaldis_times(folder, archive):
    """Of every phone but silence."""
    model = Path(json.loads((folder / "work/record.json").read_text())["word_model"]["model"])
    command = [locate("ali-to-phones"), "--ctm-output", model / "final.mdl", "ark:-", "-"]
    paths = gzip.decompress((folder / archive).read_bytes())
    lines = subprocess.run(
        command, input=paths, capture_output=True, check=True
    ).stdout.splitlines()
    return sorted(tuple(map(float, f[2:4])) for f in map(bytes.split, lines) if f[4] != b"1")


def test_exported_alignments_hold_the_prompts_at_kaldis_times(folder, listed):
    exported = folder / "alignments/test/hmm"
    words, first_lines = ctm(exported / "words.ctm"), {}
    for line, trial in enumerate(listed, 2):
        suffix = f"-line-{line}" * trial["type"].endswith("wrong")
        first_lines.setdefault((trial["utterance"], trial["prompt"]), trial["utterance"] + suffix)
    said = {name: " ".join(label for *_, label in own) for name, own in words.items()}
    assert said == {name: prompt for (_, prompt), name in first_lines.items()}

    archive = "work/alignments/test/hmm/0.ark.gz"
    assert times_in(ctm(exported / "phones.ctm")) == kaldis_times(folder, archive)

    name, expected = next(iter(words.items()))
    grid = textgrid.openTextgrid(exported / f"{name}.TextGrid", includeEmptyIntervals=False)
    assert [(s, round(e - s, 2), text) for s, e, text in grid.getTier("words").entries] == expected


def test_exported_decodings_have_kaldis_times_and_the_right_recordings_words(folder, listed):
    decoded = ctm(folder / "decodings/hmm/words.ctm")
    assert times_in(decoded) == kaldis_times(folder, "work/decodings/hmm/0.ark.gz")  # whole words
    said = {t["utterance"]: t["prompt"].split() for t in listed if t["type"] == "target-correct"}
    errors = sum(edit_distance(said[test], [w for *_, w in decoded[test]]) for test in said)
    assert errors < 0.5 * sum(map(len, said.values()))


def explain(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def word_scores(page):
    return [(word, float(score)) for word, score in re.findall(r"<b>(\w+)</b>(\S+?)<", page)]


def test_a_trial_is_explained_by_its_scores_words_and_audio(paper, folder, listed, monkeypatch):
    monkeypatch.chdir(paper.folder)
    printed = explain(*shlex.split(example("report.md", "promptsv explain"))[1:])
    for name in ("fused", "wespeaker", "interpolated"):
        score = scores_of(folder / f"scores/test/{name}.txt")[0]
        shown = re.search(rf"^{name} \D+? (-?\d+\.\d+) ", printed, re.M)[1]
        assert shown == f"{score:.{len(shown.partition('.')[2])}f}"
        assert len(shown) > 4
    page = (paper.folder / "trial.html").read_text()
    assert [word for word, _ in word_scores(page)] == listed[0]["prompt"].split()
    enrolled = read_enrollments(Path(paper.settings["datasets"]["digits"]["path"]))
    sounds = re.findall(r'data:audio/wav;base64,([^"]*)', html.unescape(page))
    seconds = [len(base64.b64decode(sound)) / 32000 for sound in sounds]
    assert len(seconds) == 1 + len(enrolled[listed[0]["model"]])
    assert min(seconds) > 1


@pytest.mark.parametrize("source", ["the HMM hmm", "the text model, as in a login"])
def test_wrong_words_score_lower_than_right_ones(request, listed, tmp_path, source):
    folder = request.getfixturevalue("folder" if "HMM" in source else "results")
    folder, means = folder if "HMM" in source else folder / "digits", []
    for kind in ("target-correct", "target-wrong"):
        line = 2 + [trial["type"] for trial in listed].index(kind)
        explain("explain", folder, "test", line, "--out", tmp_path / "trial.html")
        page = (tmp_path / "trial.html").read_text()
        assert f"scored by {source}." in page
        means.append(np.mean([score for _, score in word_scores(page)]))
    assert means[1] < means[0] - 1


@pytest.mark.parametrize("run", ["folder", "results"])
def test_the_reports_command_gives_a_page_with_the_same_words(request, tmp_path, run):
    folder = request.getfixturevalue(run) / ("digits" if run == "results" else "")
    report = html.unescape((folder / "report.html").read_text())
    views = re.findall(r"<h3>test, \S+, line (\d+):(.*?)</figure>", report, re.S)
    assert len(views) >= 3
    for line, view in views:
        command = re.search(f"<code>promptsv (explain [^<]* test {line})</code>", report)[1]
        explain(*shlex.split(command), "--out", tmp_path / "trial.html")
        assert word_scores((tmp_path / "trial.html").read_text()) == word_scores(view) != []
        assert all(-10 <= score <= 0 for _, score in word_scores(view))


def test_a_words_score_is_that_of_a_login(results, datasets, listed, tmp_path):
    line, trial = next(pair for pair in enumerate(listed, 2) if pair[1]["type"] == "target-wrong")
    enrolled = read_enrollments(datasets["digits"])[trial["model"]]
    test, *own = (
        datasets["digits"] / f"wav/{name}.wav" for name in (trial["utterance"], *enrolled)
    )
    with Verifier(results / "digits/verifier", tmp_path) as verifier:
        verifier.enroll("ann", own)
        words = verifier.verify("ann", test, trial["prompt"]).words
    explain("explain", results / "digits", "test", line, "--out", tmp_path / "trial.html")
    expected = [(word.word, pytest.approx(word.score, abs=0.1)) for word in words]
    assert word_scores((tmp_path / "trial.html").read_text()) == expected


def test_explain_follows_a_moved_project_and_refuses_changed_data(finished, listed, tmp_path):
    old, new, test = tmp_path / "old", tmp_path / "new name", listed[0]["utterance"]
    shutil.copytree(finished.folder / "digits", old / "data")
    lines = (old / "data/eval/wav.scp").read_text().splitlines()
    piped = [
        line if line.startswith(f"{test} ") else line.replace(" ", " cat ") + " |" for line in lines
    ]
    (old / "data/eval/wav.scp").write_text("\n".join(piped) + "\n")
    project = finished.copied(old).only("digits")
    project.changed(datasets={"digits": {"path": "data"}}, allow_commands=True).run()

    def explained(folder):
        printed = explain("explain", folder / "results/digits", "test", 2, "--out", tmp_path / "a")
        return printed, (tmp_path / "a").read_text()

    expected = explained(old)
    shutil.copytree(old, new)
    for number, path in enumerate(sorted(new.rglob("*"))):  # as a zip without times leaves them
        os.utime(path, (number, number))
    enrolled = read_enrollments(new / "data")[listed[0]["model"]][0]
    other = (new / f"data/wav/{listed[-1]['utterance']}.wav").read_bytes()
    for name, content in [
        (f"data/wav/{test}.wav", other),
        (f"data/wav/{enrolled}.wav", other),
        ("data/eval/wav.scp", b"other audio"),
        ("data/trials/test.tsv", b"model\tutterance\n"),
        ("results/digits/work/scores/test/interpolated.npz", b"newer"),
    ]:
        message = f"{Path(name).name} has changed since"
        with replaced(new / name, content), pytest.raises(PromptsvError, match=message):
            explained(new)
    shutil.rmtree(old)
    assert explained(new) == expected
    shutil.rmtree(new / "data")
    with pytest.raises(PromptsvError, match=f"{test} is no longer at .* new path"):
        explained(new)


def test_explain_names_what_it_cannot_do(folder, listed, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    out = "--out", tmp_path / "new.html"
    for arguments, message in [
        (["test", 1, *out], "no such trial"),
        (["dev", 2, *out], "Use one of test"),
        (["test", "--utterance", listed[0]["utterance"], *out], "Give the line of one:\n  2 "),
        (["test", 2, "--out", tmp_path / "mine.html"], "would be lost"),
    ]:
        with pytest.raises(PromptsvError, match=message):
            explain("explain", folder, *arguments)
