"""HMM paper, section 3.1: both models are scored on the background model's alignment."""

import numpy as np

from kaldi_local.archives import read_alignments
from promptsv.scoring.paths import all_path_sums
from promptsv.scoring.same_alignment import same_alignment_ratio
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method
from promptsv.unscorable import Unscorable


def si_alignment_ratio(job: ShardJob) -> Scores:
    alignments = read_alignments(job.input("alignments"))
    return same_alignment_ratio(job, job.trials.pair_offsets, alignments, Unscorable.NOT_ALIGNED)


def si_path_sums(job: ShardJob) -> np.ndarray:
    """The background model along its own alignment, for each trial."""
    utterances, _ = job.trials.pairs
    alignments = read_alignments(job.input("alignments"))
    sums = all_path_sums(
        job.hmm, alignments, lambda pair: job.log_likelihoods(utterances[pair]), len(utterances)
    )
    return sums[job.trials.pair]


METHOD = Method(
    si_alignment_ratio,
    needs=(*ADAPTED_HMM, "alignments"),
    needs_prompts=True,
    options={"keep_silence": False},
)
