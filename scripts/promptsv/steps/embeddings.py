"""A pretrained speaker embedding, as it comes."""

import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

import numpy as np

from kaldi_local.archives import MatrixStore, write_matrices
from kaldi_local.features import extract
from promptsv.audio.reading import conform
from promptsv.pipeline.job import Job
from promptsv.speaker.embedding import Embedder, campplus, filter_banks
from promptsv.speaker.embedding_files import locate_model


def fetch_model(job: Job) -> None:
    model = locate_model(job.params.name)
    (campplus if job.params.name == "campplus" else Embedder)(model).response()
    shutil.copyfile(model, job.outputs["model"])


def embedded(job: Job, audio: Iterable[tuple[int, np.ndarray]]) -> Iterator[tuple[int, np.ndarray]]:
    """[1, d] for each piece of audio."""
    embedder, banks = Embedder(job.input("embedding")), filter_banks(job.params.window)
    audio = ((key, conform(samples, job.front_end().rate, banks.rate)) for key, samples in audio)
    with ThreadPoolExecutor(job.threads) as pool:
        for batch in batched(extract(banks, audio), 8 * job.threads):
            yield from pool.map(lambda item: (item[0], embedder(item[1])[None]), batch)


def embed(job: Job) -> None:
    audio = job.audio(MatrixStore(job.inputs["features"]).frames, job.front_end().rate)
    write_matrices(job.outputs["embeddings"], embedded(job, audio))
