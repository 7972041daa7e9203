"""HMM paper, sections 3.2 and 5.3: the background score includes that of a free decoding."""

import numpy as np

from promptsv.base.unscorable import Unscorable
from promptsv.scoring.background_paths import BackgroundPaths
from promptsv.scoring.paths import average_log_likelihood, first_unscorable, unscorable_of
from promptsv.scoring.same_alignment import same_alignment_ratio
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method


def interpolate_background(job: ShardJob, ratio: Scores, background: BackgroundPaths) -> Scores:
    """Equation 5: speaker - [(1 - weight) x SI alignment + weight x SI decoding].

    `ratio` is speaker - SI alignment, which leaves weight x (SI alignment - SI decoding) to add.
    """
    system = job.system
    aligned, decoded = background.aligned[job.trials.pair], background.decoded[job.trials.pair]
    if system["same_frames"] and not system["keep_silence"]:
        gap = same_frames_difference(aligned, decoded)
    else:
        means = [average_log_likelihood(s, system["keep_silence"]) for s in (aligned, decoded)]
        gap = means[0] - means[1]
    unscorable = first_unscorable(ratio.unscorable, unscorable_of(decoded, Unscorable.NOT_DECODED))
    return Scores.of(ratio.score + system["weight"] * gap, unscorable)


def same_frames_difference(aligned: np.ndarray, decoded: np.ndarray) -> np.ndarray:
    """SI alignment - SI decoding, summed over all frames, for each voiced frame of the decoding.

    Where the two paths agree on the pauses, this is the difference of their means. Where they do
    not, the means mislead: a pause is likelier than speech in any state, so the path that puts
    more of it into words has the higher mean, however badly it fits.
    """
    return (aligned["all"] - decoded["all"]) / np.maximum(decoded["voiced_frames"], 1)


def interpolated_ratio(job: ShardJob) -> Scores:
    background, offsets = BackgroundPaths(job), job.trials.pair_offsets
    ratio = same_alignment_ratio(job, offsets, background.alignments(), Unscorable.NOT_ALIGNED)
    return interpolate_background(job, ratio, background)


METHOD = Method(
    interpolated_ratio,
    needs=(*ADAPTED_HMM, "alignments", "decodings"),
    needs_prompts=True,
    options={"keep_silence": False, "weight": 0.5, "same_frames": True},
)
