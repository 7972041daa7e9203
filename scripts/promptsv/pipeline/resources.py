"""Each job's threads, priority, memory and run time. The last two double on each retry."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from promptsv.pipeline.plan import Plan
from promptsv.pipeline.sources import Sources
from promptsv.pipeline.view import Wildcards
from promptsv.scoring import methods

_BYTES_PER_TRIAL = 40


@dataclass(frozen=True)
class Cost:
    """For a job, and for each of its recordings and trials: several times what was measured."""

    minutes: float = 10
    megabytes: float = 1500
    recording_seconds: float = 0.5
    recording_megabytes: float = 0.2
    trial_seconds: float = 0.002
    trial_megabytes: float = 0.0005


_LIGHT = Cost(recording_seconds=0.01, recording_megabytes=0.005, trial_seconds=0.0001)
_COSTS = {
    "train_voice": Cost(minutes=20, megabytes=4000, recording_megabytes=0.005),
    "train_text": Cost(minutes=20, megabytes=2000),
    "align_speakers": Cost(trial_seconds=0.05, trial_megabytes=0.001),
    "check": Cost(recording_seconds=0.1, recording_megabytes=0.005, trial_seconds=0.0001),
    **dict.fromkeys(["prepare_trials", "gather_scores", "summarise_list"], _LIGHT),
    **dict.fromkeys(["lexicon", "sample_rate", "tabulate", "plot_det", "write_report"], _LIGHT),
}


def job_size(sources: Sources, w: Wildcards) -> tuple[float, float]:
    """About how many recordings and trials a job works on. Its wildcards tell."""
    if "background" in w:
        shards = sources.background_shards(w["background"]) if "background_shard" in w else 1
        return len(sources.background_utterances(w["background"])) / shards, 0
    if "dataset" not in w:
        return 0, 0
    dataset = w["dataset"]
    recordings, lists = len(sources.eval_utterances(dataset)), sources.lists(dataset)
    if "eval_shard" in w:
        return recordings / sources.eval_shards(dataset), 0
    if "speaker_shard" in w:
        enrolled = sum(map(len, sources.enrollments(dataset).values()))
        return enrolled / sources.speaker_shards(dataset), 0
    if "list" not in w:
        recordings += len(sources.background_utterances(sources.background_of[dataset]))
    files = [lists[w["list"]]] if "list" in w else lists.values()
    shards = sources.trial_shards(dataset, w["list"]) if "trial_shard" in w else 1
    return recordings / shards, sum(f.stat().st_size for f in files) / _BYTES_PER_TRIAL / shards


class Resources:
    def __init__(self, plan: Plan, workflow: Any) -> None:
        self._plan, self._workflow = plan, workflow

    @cached_property
    def _trainings(self) -> int:
        """How many models the run trains side by side."""
        plan, found = self._plan, set()
        for dataset, background in plan.sources.background_of.items():
            for name in plan.systems_and_parts(dataset):
                system = plan.config["systems"][name]
                found |= {
                    (background, system[k]) for k in ("model", "decoder", "gmm") if k in system
                }
                if "voice_model" in methods.load(system["scoring"]).needs:
                    found.add((background, "voice"))
        return max(len(found), 1)

    def training_threads(self, most: int) -> Callable[[Wildcards], int]:
        """On one machine, a job that asked for every core would idle some until all were free."""

        def threads(wildcards: Wildcards) -> int:
            if self._workflow.is_main_process and self._workflow.local_exec:
                return min(most, math.ceil((self._workflow._cores or 1) / self._trainings))
            return min(most, 2 * self._plan.sources.background_shards(wildcards["background"]))

        return threads

    def assign(self, rule: Any) -> None:
        """A rule keeps what the user gave it with --set-resources."""
        cost, sources = _COSTS.get(rule.name, Cost()), self._plan.sources

        def mem_mb(wildcards: Wildcards, attempt: int) -> int:
            recordings, trials = job_size(sources, dict(wildcards.items()))
            work = recordings * cost.recording_megabytes + trials * cost.trial_megabytes
            return math.ceil(cost.megabytes + work) * 2 ** (attempt - 1)

        def runtime(wildcards: Wildcards, attempt: int) -> int:
            recordings, trials = job_size(sources, dict(wildcards.items()))
            work = recordings * cost.recording_seconds + trials * cost.trial_seconds
            return math.ceil(cost.minutes + work / 60) * 2 ** (attempt - 1)

        defaults = self._workflow.resource_settings._parsed_default_resources
        for function, names in ((mem_mb, ("mem", "mem_mb", "mem_mib")), (runtime, ("runtime",))):
            if all(rule.resources.get(name) == defaults.get(name) for name in names):
                rule.resources.update({function.__name__: function})
        rule.priority = _priority(rule)


def _priority(rule: Any) -> int:
    """Faults of the data should show first, and training is the longest chain of jobs."""
    return 2 if rule.is_checkpoint else int("background" in rule.wildcard_names)
