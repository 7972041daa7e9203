"""Start the workflow as a user does, with sizes that suit a test."""

import subprocess
import sys

import yaml

from promptsv.pipeline.config import ROOT
from promptsv.pipeline.snapshot import DATASET_SNAPSHOT, LEXICON_SNAPSHOT, stored

_SIZE = {"background_speakers": 12, "speakers": 4}
TINY_DATASETS = {"digits": ("demo-digits", _SIZE), "sentences": ("demo-sentences", _SIZE)}

HMM_SYSTEMS = ["separate", "si-alignment", "sd-alignment", "interpolated"]
TINY_SETTINGS = {
    "models": {
        "hmm": {
            "gaussians": 200,
            "senones": 140,
            "monophone_iterations": 4,
            "triphone_iterations": 2,
        }
    },
    "datasets": {
        "digits": {
            "systems": ["si-alignment", "interpolated", "speaker", "text", "recommended", "login"]
        },
        "sentences": {
            "systems": [
                *HMM_SYSTEMS,
                "interpolated-paper",
                "interpolated-sd",
                "si-alignment-silence",
                "text",
                "recommended",
            ]
        },
    },
}
SNAKEMAKE = sys.executable, "-m", "snakemake"


def snakemake_arguments(folder, settings, *options):
    """For a run in `folder`, where these changes to the config are saved."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
    files = "--configfile", "settings.yaml", "--snakefile", str(ROOT / "Snakefile")
    return [*files, "--cores", "2", *options]


def snakemake(folder, settings, *options, check=True):
    """Run in `folder` with these changes to the config. Both output streams are in `stdout`."""
    command = [*SNAKEMAKE, *snakemake_arguments(folder, settings, *options)]
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0 or not check, done.stdout
    return done


def models_of(results, dataset):
    """The shared folder with a dataset's lexicon and HMMs."""
    names = stored(results / DATASET_SNAPSHOT.format(dataset=dataset)).wildcards
    return (results / LEXICON_SNAPSHOT.format_map(names)).parent


def copy_results(results, folder):
    """For a run in `folder`, which then trains only what differs."""
    folder.mkdir(exist_ok=True)
    subprocess.run(["cp", "-a", results, folder], check=True)


def background_of(results, dataset):
    """The shared folder with its features, and the models that need no lexicon."""
    return models_of(results, dataset).parent
