"""Time and memory of `promptsv evaluate`, and the time to redraw a dataset's DET plots."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import usage_of
from harness.files import write_trials
from promptsv.data.scores import write_scores
from promptsv.data.trials import TrialList
from promptsv.evaluation.det import write_det_plots
from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.plots import DetSettings
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summarise import summarise
from promptsv.scoring.scores import Scores


def passphrase_grid(speakers, phrases, sessions):
    """Every model against every test. Tests come in `sessions` takes of each phrase."""
    models, tests = speakers * phrases, round(speakers * phrases * sessions)
    model, test = np.indices((models, tests), np.int32).reshape(2, -1)
    imposter, wrong = (
        model // phrases != test % models // phrases,
        model % phrases != test % phrases,
    )
    return TrialList(
        models=[f"m{i // phrases:03}_{i % phrases:02}" for i in range(models)],
        utterances=[
            f"m{i % models // phrases:03}_{i // models:02}_{i % phrases:03}" for i in range(tests)
        ],
        model=model,
        utterance=test,
        prompts=[f"this is the spoken passphrase number {i}" for i in range(phrases)],
        prompt=model % phrases,
        groups=["f", "m"],
        group=model // phrases % 2,
        type=(2 * imposter + wrong).astype(np.int8),
    )


def normal_scores(trials, seed=0):
    rng = np.random.default_rng(seed)
    means = np.array([4, *rng.uniform(-1, 2, 3)], np.float32)
    return rng.standard_normal(len(trials), np.float32) + means[trials.type]


def measure_evaluate(folder):
    """On 9.2 million trials, with the score file in another order than the list."""
    trials = passphrase_grid(57, 30, 3.15)
    write_trials(folder / "trials.tsv", trials)
    order = np.random.default_rng(0).permutation(len(trials))
    shuffled = TrialList(
        trials.models, trials.utterances, trials.model[order], trials.utterance[order]
    )
    write_scores(folder / "scores.txt", shuffled, normal_scores(trials)[order])

    (folder / "speakers").write_text("".join(f"{model} {model[:4]}\n" for model in trials.models))

    files = folder / "trials.tsv", folder / "scores.txt", "--speakers", folder / "speakers"
    return len(trials), usage_of("promptsv", "evaluate", *files, "--out", folder)


def measure_replotting(folder, lists=3, systems=16):
    trials = passphrase_grid(20, 5, 6)
    scores = {f"system-{i}": Scores.of(normal_scores(trials, i)) for i in range(systems)}
    summary = summarise("list", trials, Speakers.of(trials), scores.items(), Costs())
    summaries = [replace(summary, name=f"list-{i}") for i in range(lists)]
    start = time.process_time()
    write_det_plots(folder / "replot", summaries, DetSettings(all=True))
    return {
        "plots": len(list(folder.glob("replot/*.pdf"))),
        "cpu_seconds": time.process_time() - start,
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        print("evaluate", measure_evaluate(Path(scratch)))
        print("replotting", measure_replotting(Path(scratch)))
