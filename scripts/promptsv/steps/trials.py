"""Cut a list into shards, and put scores in its order."""

from pathlib import Path

import numpy as np

from promptsv.base.job_files import write_json
from promptsv.data.scores import Key, read_scores, write_scores
from promptsv.data.trials import TrialList, read_trials
from promptsv.pipeline.job import Job
from promptsv.pipeline.stamps import confirm_unchanged
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard import TrialShard


def prepare(job: Job) -> None:
    """Writes the whole list for the metrics, and shards without types or groups for scoring."""
    dataset, shards, folder = job.dataset, job.params.file["shards"], job.outputs["trials"]
    trials = read_trials(file := dataset.files[job.wildcards["list"]])
    confirm_unchanged({str(file): job.params.file["stamp"]})
    folder.mkdir()
    trials.save(folder / "trials.npz")
    write_json(folder / "prompts.json", trials.prompts or [])

    def renumbered(names: list[str], dataset_names: list[str]) -> np.ndarray:
        numbers = {name: number for number, name in enumerate(dataset_names)}
        return np.array([numbers[name] for name in names], np.int32)

    model = renumbered(trials.models, list(dataset.models))[trials.model]
    keys = renumbered(trials.utterances, [utterance.id for utterance in dataset.utterances])
    prompt = np.zeros(len(trials), np.int32) if trials.prompt is None else trials.prompt
    # All the trials of a recording go to one shard, which then reads the recording once.
    shard_of = (np.arange(len(keys)) * shards // len(keys)).astype(np.int16)[trials.utterance]
    order = np.argsort(shard_of, kind="stable").astype(np.int32)
    ends = np.cumsum(np.bincount(shard_of, minlength=shards))
    for number, rows in enumerate(np.split(order, ends[:-1])):
        shard = TrialShard.of(rows, model[rows], keys[trials.utterance[rows]], prompt[rows])
        shard.save(folder / f"{number}.npz")


def gather_scores(job: Job) -> None:
    trials = TrialList.load(job.input("trials") / "trials.npz")
    values, unscorable = np.full(len(trials), np.nan, np.float32), np.zeros(len(trials), np.int8)
    threshold, caveat = np.nan, ""
    for number, path in enumerate(job.inputs["shards"]):
        rows, shard = TrialShard.load(job.input("trials") / f"{number}.npz").row, Scores.load(path)
        values = values.astype(shard.score.dtype, copy=False)
        values[rows], unscorable[rows] = shard.score, shard.unscorable
        threshold = np.fmax(threshold, shard.threshold)  # a shard of unusable audio has none
        caveat = max(caveat, shard.caveat, key=len)  # `login` adds to it where cohorts are small
    Scores(values, unscorable, threshold, caveat).save(job.outputs["scores"])
    write_scores(job.outputs["text"], trials, values)
    job.outputs["basis"].write_text(job.params.basis)


def match_outside_scores(job: Job) -> None:
    (path,), listed = job.params.file, job.dataset.files[job.wildcards["list"]]
    key = Key(listed, TrialList.load(job.input("trials") / "trials.npz"))
    scores = read_scores(Path(path), key, allow_others=True)
    confirm_unchanged(job.params.file)
    Scores(scores, np.zeros(len(scores), np.int8)).save(job.outputs["scores"])
