from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.model import Hmm
from kaldi_local.search import decode_joined
from promptsv.pipeline.job import running
from promptsv.progress import with_progress

with running(snakemake) as job:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["features"])
    results = decode_joined(
        hmm,
        job.input("loop"),
        store.frames,
        lambda key: hmm.log_likelihoods(store[key]),
        **job.params.decoding,
    )
    alignments = with_progress(results, len(store.frames), "recordings")
    write_alignments(job.outputs["decodings"], alignments)
