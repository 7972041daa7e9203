"""HMM paper, section 3.1: both models are scored on the speaker model's alignment."""

import numpy as np

from promptsv.scoring.paths import average_log_likelihood, unscorable_of
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import FEATURES, Method


def sd_alignment_ratio(job: ShardJob) -> Scores:
    paths, keep_silence = np.load(job.input("sd_paths")), job.system["keep_silence"]
    speaker = average_log_likelihood(paths["speaker"], keep_silence)
    background = average_log_likelihood(paths["background"], keep_silence)
    return Scores.of(speaker - background, unscorable_of(paths["speaker"]))


METHOD = Method(
    sd_alignment_ratio,
    needs=(*FEATURES, "sd_paths"),
    needs_prompts=True,
    options={"keep_silence": False},
)
