"""Decode one shard of the recordings into lattices, for all lists, systems and speaker models."""

import logging

from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.lattices import generate_lattices
from kaldi_local.model import Hmm
from promptsv.steps.job import Job, with_progress


def make_lattices(job: Job) -> None:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["eval_features"])
    keys = with_progress(store.frames, len(store.frames), "recordings")
    paths = generate_lattices(
        hmm,
        job.input("lattice_loop"),
        ((key, hmm.log_likelihoods(store[key])) for key in keys),
        job.outputs["lattices"],
        **job.settings["search"],
    )
    write_alignments(job.outputs["best_paths"], ((k, p.alignment) for k, p in paths.items()))
    write_alignments(job.outputs["best_units"], ((k, p.labels) for k, p in paths.items()))
    if failed := len(store.frames) - len(paths):
        logging.getLogger(__name__).warning("%d recordings have no lattice", failed)
