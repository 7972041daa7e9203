from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from promptsv.pipeline.job import running
from promptsv.progress import with_progress
from promptsv.speaker.model import SpeakerModel

with running(snakemake) as job:
    model, store = SpeakerModel.load(job.input("model")), MatrixStore(job.inputs["features"])
    embeddings = MatrixStore(job.inputs["embeddings"])
    rows = (
        (
            key,
            model.represent(store[key], embeddings[key][0] if model.needs_embedding else None)[
                None
            ],
        )
        for key in with_progress(store.frames, len(store.frames), "recordings")
    )
    write_archive(job.outputs["representations"], matrix_entries(rows))
