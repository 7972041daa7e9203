"""Align each (recording, prompt) of a shard with the background model."""

from kaldi_local.archives import write_alignments
from kaldi_local.graphs import GraphFile
from kaldi_local.search import align, successes
from promptsv.steps.job import Job, with_progress
from promptsv.steps.shard_job import ShardJob


def align_prompts(plain: Job) -> None:
    """The archive's keys are the shard's pair numbers. A pair that cannot be aligned has none."""
    job = ShardJob(**vars(plain))
    graphs, (utterances, prompts) = GraphFile(job.input("graphs")), job.trials.pairs
    results = align(
        job.hmm,
        range(len(prompts)),
        lambda pair: graphs[prompts[pair]],
        lambda pair: job.log_likelihoods(utterances[pair]),
        job.settings["beam"],
    )
    alignments = successes(with_progress(results, len(prompts), "alignments"))
    write_alignments(job.outputs["alignments"], alignments)
