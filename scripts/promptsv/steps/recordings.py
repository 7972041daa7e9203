"""The recordings of a job's dataset. A recording's key in every archive is its place here."""

from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from promptsv.errors import PromptsvError
from promptsv.inputs.dataset import Utterance, read_data_dir, read_enrollments
from promptsv.steps.job import Job, read_json
from promptsv.unscorable import Unscorable


def background_utterances(job: Job) -> list[Utterance]:
    """All the background's corpora in order. Speakers are kept apart by their corpus's number."""
    told = job.settings["background"]
    return [
        replace(utterance, speaker=f"{number}/{utterance.speaker}")
        for number, folder in enumerate(told["folders"])
        for utterance in read_data_dir(Path(folder, "background"), told["allow_commands"])
    ]


def eval_utterances(job: Job) -> list[Utterance]:
    told = job.settings["evaluation"]
    return read_data_dir(Path(told["folder"], "eval"), told["allow_commands"])


def enrollments(job: Job) -> dict[str, dict[int, Utterance]]:
    """Each model's recordings by key. A model's number is its place here."""
    keyed = {u.id: (key, u) for key, u in enumerate(eval_utterances(job))}
    models = read_enrollments(Path(job.settings["evaluation"]["folder"]))
    return {model: dict(keyed[id_] for id_ in ids) for model, ids in models.items()}


def shard_enrollments(job: Job) -> dict[str, dict[int, Utterance]]:
    shard = job.settings["shard"]
    return dict(list(enrollments(job).items())[shard["start"] : shard["stop"]])


def usable_keys(model: str, keys: Iterable[int], usable: Container[int]) -> list[int]:
    if not (found := [key for key in keys if key in usable]):
        raise PromptsvError(f"The model {model!r} has no usable recording. Enroll it anew.")
    return found


def unusable_recordings(job: Job) -> dict[int, Unscorable]:
    """The enrollment and test recordings that have no features, and why."""
    shards = map(read_json, job.inputs["eval_unusable"])
    return {int(key): Unscorable(reason) for shard in shards for key, reason in shard.items()}
