"""Turn recordings into the voice model's representations, and enrollments into voiceprints."""

from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from promptsv.speaker.model import SpeakerModel
from promptsv.steps.job import Job, with_progress
from promptsv.steps.recordings import shard_enrollments, usable_keys


def represent(job: Job) -> None:
    """One row for each recording of the shard that has features."""
    model, store = (
        SpeakerModel.load(job.input("voice_model")),
        MatrixStore(job.inputs["eval_features"]),
    )
    embeddings = MatrixStore(job.inputs.get("eval_embeddings", []))

    def rows() -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(store.frames, len(store.frames), "recordings"):
            embedding = embeddings[key][0] if model.needs_embedding else None
            yield key, model.represent(store[key], embedding)[None]

    write_archive(job.outputs["representations"], matrix_entries(rows()))


def enroll_voices(job: Job) -> None:
    """One row for each model of the shard, under the model's number. Needs no transcript."""
    model = SpeakerModel.load(job.input("voice_model"))
    store = MatrixStore(job.inputs["representations"])

    def rows() -> Iterator[tuple[int, np.ndarray]]:
        models = shard_enrollments(job).items()
        for number, (name, own) in enumerate(models, job.settings["shard"]["start"]):
            keys = usable_keys(name, own, store.frames)
            yield number, model.enroll([store[key][0] for key in keys])[None]

    write_archive(job.outputs["voiceprints"], matrix_entries(rows()))
