"""The examples of docs/workflow.md and docs/contributing.md."""

import csv
import json
import shlex

import pandas as pd
import yaml

from promptsv.data.dataset import read_data_dir
from tests.documented import example
from tests.onnx_model import write_onnx
from tests.workflow.project import Project, promptsv_run


def test_a_sweep_of_tau_only_enrolls_and_scores(again, finished):
    project = again.changed(**yaml.safe_load(example("workflow.md", "tau: [2, 5, 10, 20]")))
    rules = {job.split()[0] for job in project.plan("scores")}
    assert rules == {"enroll", "score", "gather_scores"}
    project.run("metrics")
    scores = project.scores("digits")
    assert scores["test/tau-10"] == finished.scores("digits")["test/si-alignment"]
    assert len({scores[f"test/tau-{tau}"] for tau in (2, 5, 10, 20)}) == 4
    metrics = pd.read_csv(again.folder / "results/digits/metrics.tsv", sep="\t")
    assert list(metrics.system.unique()) == ["tau-2", "tau-5", "tau-10", "tau-20"]


def test_a_sweep_of_the_gmms_tau_trains_one_gmm(again):
    plan = again.changed(gmms={"ubm": {"tau": [2, 5]}}, default_systems=["gmm-ubm"]).plan("models")
    assert plan == {"train_gmm digits ubm", "enroll_gmm digits ubm-2", "enroll_gmm digits ubm-5"}


def test_systems_with_and_without_an_embedding_share_their_features(again):
    write_onnx(again.folder / "campplus.onnx")
    project = again.changed(**yaml.safe_load(example("workflow.md", "campplus.onnx")))
    rules = [job.split()[0] for job in project.plan("scores")]
    once = ("background_features", "degraded_features", "eval_features")
    assert list(map(rules.count, (*once, "train_speaker_model", "score"))) == [1, 1, 1, 2, 2]


def test_a_table_without_a_text_column(datasets, tmp_path):
    rows = [[u.clip.path, u.speaker] for u in read_data_dir(datasets["digits"] / "background")]
    with (tmp_path / "voices.csv").open("w") as table:
        csv.writer(table).writerows([["audio", "speaker"], *rows])
    arguments = shlex.split(example("workflow.md", "voices.csv"), comments=True)[3:]
    assert "Verifier" not in promptsv_run(tmp_path, *arguments).stdout
    metrics = pd.read_csv(tmp_path / "results/voices/metrics.tsv", sep="\t")
    assert list(metrics.system.unique()) == ["speaker", "gmm-ubm"]
    assert metrics.eer.max() < 25

    entry = {"corpus": "recordings", "path": "voices.csv", "systems": ["one-best"]}
    refused = Project(tmp_path, {"datasets": {"voices": entry}}).run(check=False)
    assert "has no transcripts to train one-best on" in refused.stdout


def test_a_new_stage_and_a_new_system(again, checkout, datasets):
    moved, append = checkout
    append("workflow/rules/features.smk", example("contributing.md", "rule count_frames"))
    append("scripts/promptsv/steps/lengths.py", example("contributing.md", "def count_frames"))
    append("scripts/promptsv/systems/voiced_share.py", example("contributing.md", "METHOD ="))
    systems = yaml.safe_load(example("contributing.md", "scoring: voiced-share"))
    counts = "results/digits/work/frames/paper/0.json"
    again.changed(systems=systems).run(*moved, "system-voiced-share", counts)

    frames = json.loads((again.folder / counts).read_text())
    assert len(frames) == len(read_data_dir(datasets["digits"] / "eval"))
    shares = [
        float(line.split()[2]) for line in again.scores("digits")["test/voiced-share"].splitlines()
    ]
    assert 0 < min(shares) < max(shares) <= 1
