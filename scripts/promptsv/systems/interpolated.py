"""HMM paper, sections 3.2 and 5.3: the background score includes that of a free decoding."""

import numpy as np

from kaldi_local.archives import read_alignments
from promptsv.scoring.paths import (
    PATH_SUMS,
    average_log_likelihood,
    first_unscorable,
    path_sums,
    unscorable_of,
)
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method
from promptsv.systems.si_alignment import si_alignment_ratio
from promptsv.unscorable import Unscorable


def interpolate_background(job: ShardJob, ratio: Scores) -> Scores:
    """Equation 5: speaker - [(1 - weight) x SI alignment + weight x SI decoding].

    `ratio` is speaker - SI alignment, which leaves weight x (SI alignment - SI decoding) to add.
    """
    system = job.system
    aligned, decoded = _background_sums(job)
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


def _background_sums(job: ShardJob) -> tuple[np.ndarray, np.ndarray]:
    """For each trial, the background model along the prompt's alignment and along the decoding."""
    utterances, _ = job.trials.pairs
    tested = set(utterances)
    archives = map(read_alignments, job.inputs["decodings"])
    decodings = {key: path for archive in archives for key, path in archive if key in tested}
    aligned, decoded = np.zeros((2, len(utterances)), PATH_SUMS)
    for pair, alignment in read_alignments(job.input("alignments")):
        key = utterances[pair]
        aligned[pair] = path_sums(job.hmm, alignment, job.log_likelihoods(key))
        if key in decodings:
            decoded[pair] = path_sums(job.hmm, decodings[key], job.log_likelihoods(key))
    return aligned[job.trials.pair], decoded[job.trials.pair]


METHOD = Method(
    lambda job: interpolate_background(job, si_alignment_ratio(job)),
    needs=(*ADAPTED_HMM, "alignments", "decodings"),
    needs_prompts=True,
    options={"keep_silence": False, "weight": 0.5, "same_frames": True},
)
