"""A working directory with datasets and settings, driven through Snakemake's command line."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml

from harness.running import SNAKEMAKE, copy_results, snakemake_arguments
from promptsv.pipeline.config import merged
from tests.workflow.forking import forked_snakemake

QUICK = {
    "models": {
        "hmm": {"gaussians": 60, "senones": 0, "monophone_iterations": 3, "triphone_iterations": 1}
    },
    "default_systems": ["si-alignment", "interpolated"],
    "plots": {"dpi": 30},
}
_PLANNED_JOB = re.compile(r"^(?:local)?(?:rule|checkpoint) (\S+):\n((?:    .*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: dict

    @classmethod
    def of(cls, folder, **datasets):
        entries = {name: {"path": str(path)} for name, path in datasets.items()}
        return cls(folder, QUICK | {"datasets": entries})

    def changed(self, **changes):
        return Project(self.folder, merged(self.settings, changes))

    def copied(self, folder):
        """With its results, which still stand for the same datasets."""
        copy_results(self.folder / "results", folder)
        return Project(folder, self.settings)

    def only(self, dataset):
        entries = {dataset: self.settings["datasets"][dataset]}
        return Project(self.folder, self.settings | {"datasets": entries})

    def run(self, *options, check=True):
        arguments = snakemake_arguments(self.folder, self.settings, *options)
        done = forked_snakemake(arguments, self.folder)
        assert done.returncode == 0 or not check, done.stdout
        return done

    def command(self, *options):
        return [*SNAKEMAKE, *snakemake_arguments(self.folder, self.settings, *options)]

    @contextmanager
    def started(self, *options):
        """A run in a process group of its own, with both output streams in `stdout`."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with psutil.Popen(self.command(*options), cwd=self.folder, process_group=0, **pipes) as run:
            try:
                yield run
            finally:
                run.kill() if run.poll() is None else None

    def plan(self, *options):
        """The jobs of a dry run, as "RULE WILDCARD...". A background goes by a dataset's name."""
        sources = sorted(self.folder.glob("results/*/.source.json"), reverse=True)
        names = {json.loads(path.read_text())["background"]: path.parent.name for path in sources}
        jobs = set()
        for rule, details in _PLANNED_JOB.findall(self.run("--dry-run", *options).stdout):
            if wildcards := re.search(r"wildcards: (.*)", details):
                pairs = [pair.split("=") for pair in wildcards[1].split(", ")]
                shown = (value for key, value in pairs if not re.search("shard|lexicon", key))
                values = [names.get(value, value) for value in shown]
                jobs.add(" ".join([rule, *values]))
        return jobs

    def scores(self, dataset):
        return scores_in(self.folder / "results" / dataset)


def promptsv_run(folder, *arguments, status=0):
    (folder / "quick.yaml").write_text(yaml.safe_dump(QUICK))
    command = [Path(sys.executable).with_name("promptsv"), "run", "--config", "quick.yaml"]
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def scores_in(folder):
    files = sorted(folder.glob("scores/*/*"))
    assert files, f"{folder} holds no scores"
    return {f"{path.parent.name}/{path.stem}": path.read_text() for path in files}


def linked_copy(dataset, folder):
    """The audio is linked, so that a test can swap a recording and then put the same file back."""

    def copy(source, target):
        is_audio = source.endswith(".wav")
        return Path(target).symlink_to(source) if is_audio else shutil.copy(source, target)

    return shutil.copytree(dataset, folder, copy_function=copy)


@contextmanager
def replaced(path, content):
    """The file holds `content` for a while. None removes it."""
    aside = path.with_name(f".{path.name}")
    if path.exists():
        path.rename(aside)
    try:
        if content is not None:
            path.write_bytes(content)
        yield
    finally:
        path.unlink(missing_ok=True)
        if aside.exists():
            aside.rename(path)
