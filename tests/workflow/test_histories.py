"""Whatever has happened to a results folder, a run leaves it with the results of a fresh run."""

import os
import random
import shutil
from pathlib import Path

import pytest

from tests.workflow.project import Project, linked_copy

pytestmark = pytest.mark.histories
# Each edit, and the stages that it makes run again.
EDITS = {
    "swap tests": ["features", "speakers", "alignments", "decodings"],
    "swap background": ["features", "models"],
    "drop trials": ["trials", "alignments", "shard-scores", "scores", "summaries"],
    "shorten an enrollment": ["speakers", "shard-scores"],
    "change tau": ["speakers", "shard-scores", "scores"],
}
SEEDS = range(int(os.environ.get("PROMPTSV_TEST_HISTORIES", 2)))


def random_history(seed):
    rng, events = random.Random(seed), []
    for edit in rng.sample(list(EDITS), 2):
        partial = f"run {rng.choice(['features', 'models', 'scores', 'system-interpolated'])}"
        faults = [f"{kind} {rng.choice(EDITS[edit])}" for kind in ("fail", "kill")]
        events += [edit, rng.choice([partial, *faults]), *["copy"] * rng.randrange(2)]
    return events


def swap(folder, *names):
    first, second = (folder / f"wav/{name}.wav" for name in names)
    first.rename(aside := folder / "aside")
    second.rename(first)
    aside.rename(second)


def edit_lines(path, edit):
    path.write_text("".join(f"{line}\n" for line in edit(path.read_text().splitlines())))


def after(event, project, dataset, monkeypatch):
    match event.split():
        case ["swap", "tests"]:
            swap(dataset, "s12-t0", "s13-t0")
        case ["swap", "background"]:
            swap(dataset, "s00-b0", "s01-b1")
        case ["drop", "trials"]:
            edit_lines(dataset / "trials/test.tsv", lambda lines: [lines[0], *lines[4:]])
        case ["shorten", *_]:
            edit_lines(dataset / "enrollments", lambda own: [own[0].rsplit(" ", 1)[0], *own[1:]])
        case ["change", "tau"]:
            return project.changed(adaptations={"map": {"tau": 3}})
        case ["use", system]:
            return project.changed(default_systems=[system])
        case ["run", target]:
            project.run(target)
        case ["fail" | "kill", _]:
            monkeypatch.setenv("FAULT", event)
            with project.started("metrics") as run:
                output = run.communicate()[0]
            assert run.returncode != 0, output
            monkeypatch.setenv("FAULT", "none")
        case ["copy"]:
            project = project.copied(project.folder / "copy")
            for path in project.folder.rglob("*"):
                os.utime(path, (1e9, 1e9))
    return project


@pytest.mark.parametrize(
    "history",
    [
        ["use gmm-ubm", "run metrics", "swap tests", "fail features"],
        ["swap tests", "run features", "copy"],
        *map(random_history, SEEDS),
    ],
    ids=", ".join,
)
def test_the_results_are_those_of_a_fresh_run(history, again, datasets, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("killing.py"), tmp_path / "sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("FAULT", "none")
    dataset, before = linked_copy(datasets["digits"], tmp_path / "data"), again.scores("digits")
    project = again.changed(datasets={"digits": {"path": str(dataset)}})
    for event in history:
        project = after(event, project, dataset, monkeypatch)
    fresh = Project(tmp_path / "fresh", project.settings)
    for each in (project, fresh):
        each.run("metrics")
    assert project.scores("digits") == fresh.scores("digits") != before
    ours, theirs = (each.folder / "results/digits/metrics.tsv" for each in (project, fresh))
    assert ours.read_text() == theirs.read_text()
