from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot, usable_keys
from promptsv.speaker.model import SpeakerModel

with running(snakemake) as job:
    model, store = SpeakerModel.load(job.input("model")), MatrixStore(job.inputs["representations"])
    enrollments = Snapshot.load(job.params.snapshot).enrollments(job.params.shard)
    voiceprints = (
        model.enroll([store[key][0] for key in usable_keys(name, own, store.frames)])[None]
        for name, own in enrollments.items()
    )
    rows = enumerate(voiceprints, job.params.shard["start"])
    write_archive(job.outputs["voiceprints"], matrix_entries(rows))
