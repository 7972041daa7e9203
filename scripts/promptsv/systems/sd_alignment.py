"""HMM paper, section 3.1: both models are scored on the speaker model's alignment."""

import numpy as np

from promptsv.scoring.methods import FEATURES, Method
from promptsv.scoring.paths import average_log_likelihood, unscorable_of
from promptsv.scoring.scores import Scores
from promptsv.steps.shard_job import ShardJob


def sd_alignment_ratio(job: ShardJob) -> Scores:
    paths, keep_silence = np.load(job.input("sd_paths")), job.settings["system"]["keep_silence"]
    speaker = average_log_likelihood(paths["speaker"], keep_silence)
    background = average_log_likelihood(paths["background"], keep_silence)
    return Scores.of(speaker - background, unscorable_of(paths["speaker"]))


METHOD = Method(
    sd_alignment_ratio,
    needs=(*FEATURES, "sd_paths"),
    needs_prompts=True,
    options={"keep_silence": False},
)
