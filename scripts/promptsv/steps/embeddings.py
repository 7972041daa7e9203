"""A pretrained speaker embedding, as it comes."""

import shutil
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from kaldi_local.archives import MatrixStore, write_matrices
from kaldi_local.session import Extractors
from promptsv.audio.reading import read_audio
from promptsv.base.progress import with_progress
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import usable_keys
from promptsv.speaker import speech
from promptsv.speaker.embedding import Embedder, campplus
from promptsv.speaker.embedding_files import locate_model
from promptsv.speaker.vectors import unit


def fetch_model(job: Job) -> None:
    model = locate_model(job.params.name)
    (campplus if job.params.name == "campplus" else Embedder)(model).response()
    shutil.copyfile(model, job.outputs["model"])


def embed(job: Job) -> None:
    """[1, d] for each whole recording."""
    keys, rate = MatrixStore(job.inputs["features"]).frames, job.params.rate
    embedder = Embedder(job.input("model"))

    def embeddings(features: Extractors) -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            samples = read_audio(job.dataset.utterances[key].clip, rate)
            yield key, speech.embed(embedder, features, job.params.window, samples, rate)[None]

    with closing(Extractors()) as features:
        write_matrices(job.outputs["embeddings"], embeddings(features))


def average(job: Job) -> None:
    """[models, d] of unit length, from embeddings of unit length."""
    embeddings = MatrixStore(job.inputs["embeddings"])
    sums = [
        np.sum([unit(embeddings[key]) for key in usable_keys(name, own, embeddings.frames)], 0)
        for name, own in job.dataset.enrollments().items()
    ]
    np.save(job.outputs["means"], unit(np.concatenate(sums)))
