"""The right voice and the right words: one log-likelihood ratio that is high only if both are."""

import numpy as np

from promptsv.calibration import forgiving_slips, joint_llr, joint_threshold
from promptsv.scoring.paths import first_unscorable
from promptsv.scoring.scores import Scores, joint_caveat
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import Method


def all_parts_llr(job: ShardJob) -> Scores:
    """The parts must be calibrated. One that needs prompts is left out where there are none."""
    parts = list(map(Scores.load, job.inputs["part_scores"]))
    counted = [forgiving_slips if part.is_text else np.float64 for part in parts]
    return Scores.of(
        joint_llr([count(part.score) for count, part in zip(counted, parts, strict=True)]),
        first_unscorable(*(part.unscorable for part in parts)),
        joint_threshold([count(p.threshold) for count, p in zip(counted, parts, strict=True)]),
        joint_caveat(parts),
    )


METHOD = Method(
    all_parts_llr,
    needs=("part_scores",),
    needs_prompts=False,
    options={"parts": []},
    names={},
    is_calibrated=True,
    needs_calibrated_parts=True,
)
