"""Put the scores of a list's shards in the list's order."""

import numpy as np

from promptsv.inputs.scores import write_scores
from promptsv.inputs.trials import TrialList
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard import TrialShard
from promptsv.steps.job import Job


def gather_scores(job: Job) -> None:
    folder = job.input("trials")
    trials = TrialList.load(folder / "trials.npz")
    values, unscorable = np.full(len(trials), np.nan, np.float32), np.zeros(len(trials), np.int8)
    threshold = np.nan
    for number, path in enumerate(job.inputs["shard_scores"]):
        rows, shard = TrialShard.load(folder / f"{number}.npz").row, Scores.load(path)
        values[rows], unscorable[rows] = shard.score, shard.unscorable
        threshold = np.fmax(threshold, shard.threshold)  # a shard of unusable audio has none
    scores = Scores.of(values, unscorable, threshold)
    scores.save(job.outputs["scores"])
    write_scores(job.outputs["score_text"], trials, scores.score)
