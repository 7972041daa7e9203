"""HMM paper, section 3.1: both models are scored on the background model's alignment."""

from kaldi_local.archives import read_alignments
from promptsv.base.unscorable import Unscorable
from promptsv.scoring.same_alignment import same_alignment_ratio
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method


def si_alignment_ratio(job: ShardJob) -> Scores:
    alignments = read_alignments(job.input("alignments"))
    return same_alignment_ratio(job, job.trials.pair_offsets, alignments, Unscorable.NOT_ALIGNED)


METHOD = Method(
    si_alignment_ratio,
    needs=(*ADAPTED_HMM, "alignments"),
    needs_prompts=True,
    options={"keep_silence": False},
)
