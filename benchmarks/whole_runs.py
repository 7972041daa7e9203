"""Wall time of whole runs on two cores, beside stock Kaldi's and beside another checkout's."""

import os
import subprocess
import time
from functools import partial

import numpy as np

from benchmarks import stock_runs
from benchmarks.timing import print_costs, run_seconds
from harness.hmm_run import HmmRun
from harness.lattice_run import Run
from harness.running import SNAKEMAKE, snakemake_arguments
from promptsv.data.dataset import trial_lists
from promptsv.data.trials import TrialType, read_trials
from promptsv.evaluation.metrics import eer

HMM_SYSTEMS = ["si-alignment", "interpolated-paper"]  # the equations that stock Kaldi is scored by
LATTICE_SYSTEMS = ["gmm-ubm", "one-best", "lattice"]


def settings_for(dataset, systems=None):
    entry = {"path": str(dataset)} | ({"systems": systems} if systems else {})
    return {"datasets": {dataset.name: entry}}


def eers(trials, scores):
    """Against each kind of trial that has the right words or the right speaker."""
    kinds = TrialType.NONTARGET, TrialType.IMPOSTER_CORRECT, TrialType.TARGET_WRONG
    targets = scores[trials.of_type(TrialType.TARGET_CORRECT) | trials.of_type(TrialType.TARGET)]
    others = (scores[trials.of_type(kind)] for kind in kinds)
    return " / ".join(f"{eer(targets, own):.2f}" for own in others if len(own))


def _against_kaldi(dataset, folder, systems, stock_run):
    """`folder` must be new. The run stays there for the other benchmarks."""
    ours = run_seconds(folder, settings_for(dataset, systems), "metrics")
    print_costs(folder)
    lists = {name: read_trials(path) for name, path in trial_lists(dataset).items()}
    run, scores = stock_run(lists, folder / "stock")
    stages = ", ".join(f"{name} {own:.0f} s" for name, own in run.seconds.items())
    total = sum(run.seconds.values())
    print(f"audio to EERs: {ours:.0f} s, stock {total:.0f} s ({stages}): {total / ours:.1f}x")
    for system in systems:
        for name, trials in lists.items():
            path = folder / "results" / dataset.name / f"scores/{name}/{system}.txt"
            own, theirs = np.loadtxt(path, usecols=2), scores[system][name]
            print(f"{name} {system}: EER {eers(trials, own)}, stock {eers(trials, theirs)}")


def hmm_paper(dataset, folder):
    ours = HmmRun(dataset, folder / "results" / dataset.name)
    _against_kaldi(dataset, folder, HMM_SYSTEMS, partial(stock_runs.hmm_paper, ours))


def lattice_paper(dataset, folder):
    ours = Run(folder / "results", dataset.name)
    _against_kaldi(
        dataset, folder, LATTICE_SYSTEMS, partial(stock_runs.lattice_paper, ours, dataset)
    )


def default_run(settings, folder, baseline=None):
    """`baseline` is another checkout, which then runs the same config in this environment."""
    ours = run_seconds(folder, settings)
    print(f"to the report: {ours:.0f} s")
    print_costs(folder)
    if baseline:
        arguments = snakemake_arguments(other := folder.with_name("baseline"), settings)
        command = [*SNAKEMAKE, *arguments, "--snakefile", baseline / "Snakefile"]
        env, start = (
            os.environ | {"PYTHONPATH": f"{baseline}:{baseline}/scripts"},
            time.perf_counter(),
        )
        subprocess.run(command, cwd=other, env=env, capture_output=True, check=True)
        theirs = time.perf_counter() - start
        print(f"the baseline: {theirs:.0f} s: {theirs / ours:.2f}x")
