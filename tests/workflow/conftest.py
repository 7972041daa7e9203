import shutil

import pytest
import yaml

from harness.running import snakemake
from promptsv.pipeline.config import ROOT
from tests.sharing import shared_fixture
from tests.workflow.project import Project, linked_copy


@shared_fixture
def finished(workspace, datasets):
    """An undisturbed run of two datasets. Read only, even for a dry run."""
    folder = workspace / "finished"
    for name, dataset in datasets.items():
        if not (folder / name).exists():
            linked_copy(dataset, folder / name)
    project = Project.of(folder, **{name: folder / name for name in datasets})
    project = project.changed(datasets={"sentences": {"systems": ["si-alignment"]}})
    snakemake(folder, project.settings)  # Not forked, so that later plans have another hash seed.
    return project


@pytest.fixture
def again(finished, tmp_path):
    """A copy of the finished run of `digits`, which a test may change."""
    return finished.copied(tmp_path).only("digits")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the code: the options that run it, and a function that adds a line to a file."""
    folder = tmp_path / "checkout"
    caches = shutil.ignore_patterns("__pycache__")  # which another worker may be writing
    for name in ("kaldi_local", "profiles", "scripts", "workflow"):
        shutil.copytree(ROOT / name, folder / name, ignore=caches, copy_function=shutil.copy)
    shutil.copy(ROOT / "config.yaml", folder)
    monkeypatch.setenv("PYTHONPATH", f"{folder}:{folder / 'scripts'}")

    def append(module, line):
        with (folder / module).open("a") as file:
            print(line, file=file)

    return ("--snakefile", shutil.copy(ROOT / "Snakefile", folder)), append


@pytest.fixture
def exported(results, tmp_path):
    """A copy of the run of `digits` that has the default systems and a verifier."""
    settings = yaml.safe_load((results.parent / "settings.yaml").read_text())
    return Project(results.parent, settings).copied(tmp_path).only("digits")
