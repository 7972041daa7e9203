"""CPU time of planning."""

import tempfile
from pathlib import Path

from benchmarks.evaluate import passphrase_grid
from benchmarks.timing import timed
from harness.files import write_trials
from harness.running import snakemake
from promptsv.audio.clip import Clip
from promptsv.corpora.writing import trials_path, write_data_dir, write_enrollments
from promptsv.data.dataset import Utterance


def write_empty_recordings(dataset, trials, recordings):
    """A dataset that can be planned but not run: planning only hashes the recordings."""
    (dataset / "wav").mkdir(parents=True)

    def recorded(names):
        for name in names:
            (dataset / f"wav/{name}").touch()
            yield Utterance(name, Clip(f"wav/{name}"), name[:4], "this is what was said")

    enrollments = {model: [f"{model}-{take}" for take in range(3)] for model in trials.models}
    names = [*trials.utterances, *(name for own in enrollments.values() for name in own)]
    background = [f"b{number:05}" for number in range(recordings - len(names))]
    write_data_dir(dataset / "eval", recorded(names), {})
    write_data_dir(dataset / "background", recorded(background), {})
    write_enrollments(dataset, enrollments)
    write_trials(trials_path(dataset, "test"), trials)


def pretend_finished(folder, settings):
    """Empty files stand in for the results, since planning opens none of those either."""
    snakemake(folder, settings, "--touch", "--no-hooks", "checks", check=False)  # claims the folder
    for target in ("checks", "all"):
        plan = snakemake(folder, settings, "--dry-run", target).stdout.splitlines()
        lines = (line.removeprefix("    output: ") for line in plan if "    output: " in line)
        outputs = [folder / "results" / name for line in lines for name in line.split(", ")]
        for path in outputs:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch() if "." in path.name else path.mkdir(exist_ok=True)
        snakemake(folder, settings, "--touch", "--forceall", "--no-hooks", target)
    return len(outputs)


def measure_planning(folder, trials, recordings=10_000):
    """An up-to-date run of the default systems, from the command to its end."""
    write_empty_recordings(folder / "data", trials, recordings)
    settings = {"datasets": {"large": {"path": "data"}}}
    files = pretend_finished(folder, settings)
    if (
        "Nothing to be done"
        not in snakemake(folder, settings, "--no-hooks", "scores", "plots").stdout
    ):
        raise RuntimeError("The run is not up to date.")
    seconds = {}
    for attempt in range(3):
        with timed(seconds, attempt):
            snakemake(folder, settings, "--dry-run")
    best = min(seconds.values())
    return {"recordings": recordings, "trials": len(trials), "files": files, "cpu_seconds": best}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for speakers, phrases in ((20, 5), (50, 30)):
            trials = passphrase_grid(speakers, phrases, sessions=3.15)
            print("planning", measure_planning(Path(scratch, f"{speakers}"), trials), flush=True)
