"""A job's threads, memory and run time, by its share of the work. Retries double the last two."""

import math
from collections.abc import Callable
from typing import Any

from promptsv.pipeline.plan import Plan, Wildcards
from promptsv.systems import methods


def _job_size(plan: Plan, w: Wildcards) -> tuple[float, float]:
    """About how many recordings and trials a job works on. Its wildcards tell."""
    if "background" in w:
        return len(plan.background(w).utterances), 0
    dataset = plan.dataset(w)
    if "list" not in w:
        trials = max((file.trials for file in dataset.lists.values()), default=0)
        return len(dataset.utterances) + len(plan.background(w).utterances), trials
    shards = dataset.lists[w["list"]].shards if "trial_shard" in w else 1
    return len(dataset.utterances) / shards, dataset.lists[w["list"]].trials / shards


def request(
    plan: Plan,
    least: float,
    recordings: float = 0,
    trials: float = 0,
    input_mb: float = 0,
    most: float = math.inf,
) -> Callable[..., int]:
    """`least`, and more for each 1,000 recordings, million trials and megabyte of input files."""

    def amount(wildcards: Wildcards, input: Any, attempt: int) -> int:
        size = _job_size(plan, dict(wildcards.items())) if recordings or trials else (0, 0)
        work = recordings * size[0] / 1e3 + trials * size[1] / 1e6
        work += input_mb * input.size_mb if input_mb else 0
        return math.ceil(min(least + work, most)) * 2 ** (attempt - 1)

    return amount


def training_threads(plan: Plan, most: int, cores: Callable[[], float]) -> Callable[..., int]:
    """On one machine, a job that asked for every core would idle some until all were free."""

    def threads(wildcards: Wildcards) -> int:
        wanted = min(most, 2 * len(plan.background(dict(wildcards.items())).shards))
        trainings = set()
        for dataset, read in list(plan.datasets.items()):
            for system in plan.used_systems(dataset).values():
                w = {"dataset": dataset, **system}
                models = [plan.trained_as(w, key) for key in ("model", "decoder") if key in w]
                models += ["speaker"] * ("speaker_model" in methods.load(system["scoring"]).needs)
                trainings |= {(read.wildcards["background"], model) for model in models}
        return min(wanted, math.ceil(cores() / max(len(trainings), 1)))

    return threads
