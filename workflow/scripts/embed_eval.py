from kaldi_local.archives import matrix_entries, write_archive
from promptsv.job_files import read_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.embedding import Embedder
from promptsv.steps.embedding import embed, usable_recordings

with running(snakemake) as job:
    dataset, rate = Snapshot.load(job.params.snapshot), read_json(job.input("rate"))
    recordings = usable_recordings(dataset.utterances, job.params.shard, rate)
    rows = embed(Embedder(job.input("model")), recordings, rate)
    write_archive(job.outputs["embeddings"], matrix_entries(rows))
    dataset.confirm_audio(job.params.shard)
