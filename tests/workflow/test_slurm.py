"""The demo through a real Slurm."""

import os

import pytest

from promptsv.pipeline.config import ROOT
from tests.running import snakemake

pytestmark = pytest.mark.skipif(
    "PROMPTSV_TEST_CLUSTER" not in os.environ,
    reason="`.ci/run slurm` starts a Slurm for this test",
)


def scores(folder):
    files = folder.glob("results/*/scores/*/*.txt")
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_the_demo_gives_the_scores_of_a_local_run(tmp_path):
    snakemake(tmp_path / "local", {})
    snakemake(tmp_path / "cluster", {}, "--profile", ROOT / "workflow/profiles/slurm")
    assert scores(tmp_path / "cluster") == scores(tmp_path / "local") != {}
