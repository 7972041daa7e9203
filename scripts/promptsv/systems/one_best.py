"""Lattice paper, equations 2 and 3: both models are scored on the best path of a free decoding."""

from kaldi_local.archives import read_wanted
from promptsv.base.unscorable import Unscorable
from promptsv.scoring.same_alignment import same_alignment_ratio
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method


def one_best_ratio(job: ShardJob) -> Scores:
    numbers = {key: number for number, key in enumerate(job.trials.recordings)}
    paths = (
        (numbers[k], path) for k, path in read_wanted(job.inputs["best_paths"], numbers).items()
    )
    return same_alignment_ratio(job, job.trials.recording_offsets, paths, Unscorable.NOT_DECODED)


METHOD = Method(
    one_best_ratio,
    needs=(*ADAPTED_HMM, "best_paths"),
    needs_prompts=False,
    options={"keep_silence": False},
)
