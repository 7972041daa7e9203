"""HMM paper, section 3.1, equation 4: each model is scored on its own alignment."""

import numpy as np

from promptsv.scoring.background_paths import BackgroundPaths
from promptsv.scoring.paths import average_log_likelihood, first_unscorable, unscorable_of
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import FEATURES, Method


def separate_alignments_ratio(job: ShardJob, background: BackgroundPaths) -> Scores:
    keep_silence = job.system["keep_silence"]
    sd, si = np.load(job.input("sd_paths"))["speaker"], background.aligned[job.trials.pair]
    ratio = average_log_likelihood(sd, keep_silence) - average_log_likelihood(si, keep_silence)
    return Scores.of(ratio, first_unscorable(unscorable_of(sd), unscorable_of(si)))


METHOD = Method(
    lambda job: separate_alignments_ratio(job, BackgroundPaths(job).summed()),
    needs=(*FEATURES, "model", "alignments", "sd_paths"),
    needs_prompts=True,
    options={"keep_silence": False},
)
