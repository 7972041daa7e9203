from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.archives import write_rows
from promptsv.speaker.embedding import Embedder
from promptsv.steps.voice import Background, background_embeddings

with running(snakemake) as job:
    snapshot, embedder = Snapshot.load(job.params.snapshot), Embedder(job.input("model"))
    background = Background.of(job, snapshot)
    rows = background_embeddings(background, job.params.shard, embedder, job.params.window)
    write_rows(job.outputs["embeddings"], rows)
    snapshot.confirm_audio(job.params.shard)
