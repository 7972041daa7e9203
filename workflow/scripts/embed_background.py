from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from promptsv.job_files import read_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.embedding import Embedder
from promptsv.steps.embedding import background_pieces, embed

with running(snakemake) as job:
    background, rate = Snapshot.load(job.params.snapshot), read_json(job.input("rate"))
    frames = MatrixStore(job.inputs["features"]).frames
    pieces = background_pieces(background.utterances, frames, job.params.shard, rate)
    rows = embed(Embedder(job.input("model")), pieces, rate)
    write_archive(job.outputs["embeddings"], matrix_entries(rows))
    background.confirm_audio(job.params.shard)
