"""Fusion or calibration that is trained on a development list: see evaluation/trained_fusion.py."""

from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import Method


def fitted_llrs(job: ShardJob) -> Scores:
    return Scores.load(job.input("fitted")).select(job.trials.row)


METHOD = Method(
    fitted_llrs,
    needs=("fitted",),
    needs_prompts=False,
    options={"parts": [], "development": ""},
    names={},
    needs_all_parts=True,
    is_calibrated=True,
)
