"""HMM paper, equation 5 as printed: `interpolated` with the speaker on its own alignment."""

from dataclasses import replace

from promptsv.scoring.background_paths import BackgroundPaths
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems import interpolated, separate


def interpolated_sd_ratio(job: ShardJob) -> Scores:
    background = BackgroundPaths(job).summed()
    ratio = separate.separate_alignments_ratio(job, background)
    return interpolated.interpolate_background(job, ratio, background)


METHOD = replace(
    interpolated.METHOD,
    score=interpolated_sd_ratio,
    needs=(*separate.METHOD.needs, "decodings"),
    options={**interpolated.METHOD.options, "same_frames": False},
)
