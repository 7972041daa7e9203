"""A run through a real Slurm, which keeps no accounts and forgets a job 2 s after its end."""

import os
import subprocess
import time

import pytest

from promptsv.pipeline.config import ROOT
from tests.workflow.project import Project

pytestmark = pytest.mark.skipif(
    "PROMPTSV_TEST_CLUSTER" not in os.environ,
    reason="`.ci/run slurm` starts a Slurm for this test",
)
PROFILE = "--profile", ROOT / "workflow/profiles/slurm", "--latency-wait=3", "--cores=8"


def cancel_training(run, folder):
    """As Slurm does at a job's time limit, once the job has begun to write its model."""
    while run.poll() is None and not list(folder.glob("results/_shared/*/*/*/models/.partial.*")):
        time.sleep(0.02)
    (log,) = folder.glob("results/.snakemake/slurm_logs/rule_train_hmm/*/*.log")
    subprocess.run(["scancel", log.stem], check=True)


def test_a_job_is_killed_midway_and_the_run_gives_the_local_scores(datasets, finished, tmp_path):
    project = Project.of(tmp_path, digits=datasets["digits"])
    with project.started(*PROFILE, "scores") as run:
        cancel_training(run, tmp_path)
        output = run.communicate(timeout=1200)[0]
    assert run.returncode == 0, output
    assert output.count("] train_hmm hmm") == 2
    assert "error" not in output.lower()
    assert project.scores("digits") == finished.scores("digits")
    assert list(tmp_path.glob("results/_shared/run/numba/*/**/*.nbi"))
