from kaldi_local.archives import MatrixStore
from kaldi_local.features import FrontEnd
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.archives import BandedStore
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.voice import Background, train_voice

with running(snakemake) as job:
    background = Background.of(job, Snapshot.load(job.params.snapshot))
    model = train_voice(
        background,
        BackgroundCopies(job.inputs["features"], job.inputs["degraded"]),
        MatrixStore(job.inputs["narrow"]),
        BandedStore(job.inputs["embeddings"]) if job.inputs["embeddings"] else None,
        FrontEnd(background.rate, **job.params.front_end),
        job.params.window,
        job.params.supervectors,
    )
    model.save(job.outputs["model"])
