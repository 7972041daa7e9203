"""Scores that another program has made, from a file."""

from dataclasses import replace

from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import Method


def given_scores(job: ShardJob) -> Scores:
    scores, threshold = (
        Scores.load(job.input("outside")).select(job.trials.row),
        job.system["threshold"],
    )
    return scores if threshold is None else replace(scores, threshold=threshold)


METHOD = Method(
    given_scores,
    needs=("outside",),
    needs_prompts=False,
    options={"path": "", "threshold": None},
    names={},
)
