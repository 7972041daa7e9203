"""The error rates of the default systems and their variants, and how far retraining moves them."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.whole_runs import eers, settings_for
from harness.running import snakemake
from promptsv.corpora.writing import write_data_dir
from promptsv.data.dataset import read_data_dir
from promptsv.data.trials import read_trials

SYSTEMS = [
    *("recommended", "speaker", "cosine", "text"),
    *("si-alignment", "interpolated", "interpolated-paper"),
]
SCHEMES = ["separate", "si-alignment", "sd-alignment", "si-alignment-silence"]
_MOST_ALIGNED_TRIALS = 65_000  # Two of the schemes align each one.
_RETRAININGS = 2


def read_metrics(folder, dataset):
    return pd.read_csv(folder / "results" / dataset.name / "metrics.tsv", sep="\t")


def _print_metrics(folder, dataset):
    metrics = read_metrics(folder, dataset)
    shown = metrics[(metrics.group == "all") & metrics.type.str.endswith(("r-correct", "t-wrong"))]
    columns = ["list", "type", "system", "eer", "eer_low", "eer_high", "min_dcf", "cllr"]
    print(shown[columns].sort_values(columns[:2]).round(3).to_string(index=False), flush=True)


def main(dataset, folder, embedding_model):
    systems = {
        "supervectors": {"scoring": "speaker", "front_end": "fine", "embedding_model": None},
        "without-embedding": {"scoring": "recommended", "parts": ["supervectors", "text"]},
    }
    if (scores := dataset / "wav2vec2").exists():
        systems["wav2vec2"] = {"scoring": "outside", "path": f"{scores}/{{list}}.txt"}
    settings = settings_for(dataset, [*SYSTEMS, *systems]) | {"systems": systems}
    settings["embedding_model"] = embedding_model and str(embedding_model)
    snakemake(folder, settings)
    _print_metrics(folder, dataset)
    if len(trials := read_trials(dataset / "trials/clean.tsv")) <= _MOST_ALIGNED_TRIALS:
        files = {name: f"results/{dataset.name}/scores/clean/{name}.txt" for name in SCHEMES}
        snakemake(folder, settings, "--", *files.values())
        for name, file in files.items():
            print(f"clean {name}: EER {eers(trials, np.loadtxt(folder / file, usecols=2))}")


def retrained(dataset, folder):
    """The default systems, with the background's recordings in other orders."""
    utterances = read_data_dir(dataset / "background")
    for seed in range(_RETRAININGS):
        order = random.Random(seed).sample(utterances, len(utterances))
        renamed = [replace(u, id=f"{place:06}") for place, u in enumerate(order)]
        write_data_dir((own := folder / f"{seed}") / "background", renamed, {})
        settings = settings_for(dataset)
        entry = settings["datasets"][dataset.name]
        entry["background"] = [{"path": str(own)}]
        if (lexicon := dataset / "lexicon.txt").exists():
            entry["lexicon"] = str(lexicon)
        snakemake(own, settings, "metrics")
        _print_metrics(own, dataset)
