"""Snakemake's own options and features, and what users' own scripts read."""

import os
import subprocess
import sys
import zipfile

import kaldiio
import numpy as np
import pytest

from harness.files import write_files
from kaldi_local.features import FrontEnd, extract
from promptsv.audio.reading import read_audio
from promptsv.data.dataset import read_data_dir
from promptsv.pipeline.config import ROOT
from tests.documented import example
from tests.workflow.project import Project


def test_its_report_is_written_where_it_was_asked_for_and_holds_the_plots(again):
    changed = again.changed(plots={"max_percent": 40})
    changed.run("--report", "all.zip", "--report-after-run")
    assert not list(again.folder.glob("results/*.zip"))
    held = {
        name.rpartition("/")[2] for name in zipfile.ZipFile(again.folder / "all.zip").namelist()
    }
    plots = {path.name for path in again.folder.glob("results/digits/det/*.png")}
    assert plots
    assert held >= {*plots, "eer.md", "metrics.tsv"}
    assert changed.plan() == set()


@pytest.mark.parametrize("start", ["results", "./results/../results", "{}/results"])
def test_a_result_is_named_by_its_path(again, start):
    changed = again.changed(adaptations={"map": {"tau": 5}})
    target = f"{start.format(again.folder)}/digits/work/speakers/hmm/map/0.npy"
    assert "enroll digits hmm map" in changed.plan(target)


def test_another_snakefile_uses_ours_as_a_module(datasets, tmp_path):
    text = example("workflow.md", "module promptsv").replace(
        "promptsv/Snakefile", f"{ROOT}/Snakefile"
    )
    (tmp_path / "Snakefile").write_text(text.replace("data/phones", str(datasets["digits"])))
    command = [sys.executable, "-m", "snakemake", "--cores", "2"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    trials = (datasets["digits"] / "trials/test.tsv").read_text().splitlines()
    assert int((tmp_path / "count.txt").read_text()) == len(trials) - 1


def test_kaldiio_finds_features_under_their_utterance_ids(finished, datasets):
    stored = kaldiio.load_scp(str(finished.folder / "results/digits/scp/features-paper.scp"))
    utterances = read_data_dir(datasets["digits"] / "eval")
    assert sorted(stored) == sorted(u.id for u in utterances)
    samples = read_audio(utterances[-1].clip, 16_000)
    ((_, expected),) = extract(FrontEnd(16_000, 40, 20), [(0, samples)])
    assert np.array_equal(stored[utterances[-1].id], expected)


def test_one_table_holds_every_dataset(finished):
    table = (finished.folder / "results/_shared/tables/eer.md").read_text()
    for dataset in ("digits", "sentences"):
        own = (finished.folder / "results" / dataset / "tables/eer.md").read_text()
        (row,) = (line for line in own.splitlines() if "si-alignment" in line)
        assert row.replace("| test", f"| {dataset}: test") in table


@pytest.mark.slow
def test_several_corpora_are_imported_before_a_job_that_needs_them_all_is_planned(tmp_path):
    sizes = {"background_speakers": 4, "speakers": 6, "test_recordings": 3}
    datasets = {n: {"corpus": "demo-digits", "options": sizes | {"seed": ord(n)}} for n in "ab"}
    fitted = {"scoring": "logistic", "parts": ["gmm-ubm"], "development": "b/test"}
    settings = {"datasets": datasets, "systems": {"fitted": fitted}, "default_systems": ["fitted"]}
    Project(tmp_path, settings).run("metrics")
    table = (tmp_path / "results/_shared/tables/eer.md").read_text()
    assert "| a: test | fitted |" in table
    assert "| b: test | fitted |" in table


def test_a_job_that_someone_cancelled_is_reported_as_the_slurm_plugin_expects(tmp_path):
    write_files(tmp_path, {"sacct": b"#!/bin/sh\necho '7|CANCELLED by 1000'; echo '8|RUNNING'"})
    (tmp_path / "sacct").chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    command = [ROOT / "workflow/profiles/slurm/bin/sacct", "--name", "run"]
    assert subprocess.check_output(command, env=path, text=True) == "7|CANCELLED\n8|RUNNING\n"
