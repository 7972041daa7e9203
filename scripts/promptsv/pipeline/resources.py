"""The memory and run time that each job asks a cluster for. Both double on each retry."""

import math
from dataclasses import dataclass
from typing import Any

from promptsv.pipeline.sources import Sources
from promptsv.pipeline.view import Wildcards

_BASE_MEGABYTES, _BASE_MINUTES = 1500, 10
_BYTES_PER_TRIAL = 40


@dataclass(frozen=True)
class Cost:
    """For each recording and each trial of a job: several times what was measured."""

    recording_seconds: float = 0.5
    recording_megabytes: float = 0.2
    trial_seconds: float = 0.002
    trial_megabytes: float = 0.0005


_LIGHT = Cost(recording_seconds=0.01, recording_megabytes=0.005, trial_seconds=0.0001)
_COSTS = {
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


def set_resources(rule: Any, sources: Sources, options: Any) -> None:
    """A rule keeps what it asks for itself, and what the user gave it with --set-resources."""
    cost = _COSTS.get(rule.name, Cost())

    def mem_mb(wildcards: Wildcards, attempt: int) -> int:
        recordings, trials = job_size(sources, dict(wildcards.items()))
        work = recordings * cost.recording_megabytes + trials * cost.trial_megabytes
        return math.ceil(_BASE_MEGABYTES + work) * 2 ** (attempt - 1)

    def runtime(wildcards: Wildcards, attempt: int) -> int:
        recordings, trials = job_size(sources, dict(wildcards.items()))
        work = recordings * cost.recording_seconds + trials * cost.trial_seconds
        return math.ceil(_BASE_MINUTES + work / 60) * 2 ** (attempt - 1)

    defaults = options._parsed_default_resources
    for function, names in ((mem_mb, ("mem", "mem_mb", "mem_mib")), (runtime, ("runtime",))):
        if all(rule.resources.get(name) == defaults.get(name) for name in names):
            rule.resources.update({function.__name__: function})
