"""Decode one shard of the recordings with the free loop."""

from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.model import Hmm
from kaldi_local.search import decode, successes
from promptsv.steps.job import Job, with_progress


def decode_recordings(job: Job) -> None:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["eval_features"])
    results = decode(
        hmm,
        job.input("loop"),
        store.frames,
        lambda key: hmm.log_likelihoods(store[key]),
        **job.settings["search"],
    )
    alignments = successes(with_progress(results, len(store.frames), "recordings"))
    write_alignments(job.outputs["decodings"], alignments)
