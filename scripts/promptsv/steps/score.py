"""Score one shard of a list with one system."""

import numpy as np

from promptsv.scoring import methods
from promptsv.scoring.scores import Scores
from promptsv.steps.job import Job
from promptsv.steps.recordings import unusable_recordings
from promptsv.steps.shard_job import ShardJob


def score_shard(plain: Job) -> None:
    job = ShardJob(**vars(plain))
    usable = job.has_features
    values, unscorable = np.zeros(len(usable)), np.zeros(len(usable), np.int8)
    threshold = np.nan
    if usable.any():
        scores = methods.load(job.settings["system"]["scoring"]).score(job)
        values[usable], unscorable[usable] = scores.score, scores.unscorable
        threshold = scores.threshold
    if not usable.all():
        reasons = unusable_recordings(job)
        unscorable[~usable] = [reasons[key] for key in job.all_trials.utterance[~usable].tolist()]
    Scores.of(values, unscorable, threshold).save(job.outputs["shard_scores"])
