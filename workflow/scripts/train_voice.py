from kaldi_local.archives import MatrixStore
from kaldi_local.features import FrontEnd
from promptsv.job_files import read_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.voice import train_voice

with running(snakemake) as job:
    model = train_voice(
        Snapshot.load(job.params.snapshot).utterances,
        BackgroundCopies(job.inputs["features"], job.inputs["degraded"]),
        MatrixStore(job.inputs["embeddings"]) if job.inputs["embeddings"] else None,
        FrontEnd(read_json(job.input("rate")), **job.params.front_end),
    )
    model.save(job.outputs["model"])
