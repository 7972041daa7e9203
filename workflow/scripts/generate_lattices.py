import logging

from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.lattices import generate_lattices
from kaldi_local.model import Hmm
from promptsv.pipeline.job import running
from promptsv.progress import with_progress

with running(snakemake) as job:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["features"])
    keys = with_progress(store.frames, len(store.frames), "recordings")
    scored = ((key, hmm.log_likelihoods(store[key])) for key in keys)
    search = job.params.beam, job.params.max_active, job.params.lattice_beam
    paths = generate_lattices(hmm, job.input("loop"), scored, job.outputs["lattices"], *search)
    write_alignments(job.outputs["best_paths"], ((k, p.alignment) for k, p in paths.items()))
    write_alignments(job.outputs["best_units"], ((k, p.labels) for k, p in paths.items()))
    if failed := len(store.frames) - len(paths):
        logging.getLogger("promptsv").warning("%d recordings have no lattice", failed)
