"""Run the optional pretrained speaker embedding."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from kaldi_local.features import FRAMES_PER_SECOND, extract
from promptsv.augment import degraded_copy
from promptsv.inputs.audio import conform, read_audio, unusable_reason
from promptsv.speaker.background import chosen_recordings, excerpts
from promptsv.speaker.embedding import FILTER_BANKS, Embedder, locate_model
from promptsv.steps.job import Job, read_json, with_progress
from promptsv.steps.recordings import background_utterances, eval_utterances


def fetch_model(job: Job) -> None:
    """Keep a copy of the model, once it has shown that it works."""
    model = locate_model(job.settings["model"]["name"])
    trial = np.random.default_rng(0).standard_normal((200, FILTER_BANKS.mel_bins), np.float32)
    Embedder(model)(trial)
    shutil.copyfile(model, job.outputs["embedding_model"])


def embed_background(job: Job) -> None:
    """A row for each excerpt of those recordings of the shard that the voice model learns from."""
    rate, utterances = read_json(job.input("rate")), background_utterances(job)
    frames, shard = MatrixStore(job.inputs["background_features"]).frames, job.settings["shard"]
    chosen = chosen_recordings({key: utterances[key].speaker for key in frames})
    keys = [key for key in chosen if shard["start"] <= key < shard["stop"]]

    def pieces() -> Iterator[tuple[int, np.ndarray]]:
        step = rate // FRAMES_PER_SECOND
        for key in with_progress(keys, len(keys), "recordings"):
            samples = read_audio(utterances[key].clip, rate)
            for excerpt in excerpts(key, frames[key]):
                copy = degraded_copy(samples, rate, key, excerpt.copy)
                yield key, copy[excerpt.frames.start * step : excerpt.frames.stop * step]

    write_archive(job.outputs["background_embeddings"], matrix_entries(_embed(job, pieces())))


def embed_eval(job: Job) -> None:
    rate, utterances = read_json(job.input("rate")), eval_utterances(job)
    keys = range(job.settings["shard"]["start"], job.settings["shard"]["stop"])

    def usable() -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            samples = read_audio(utterances[key].clip, rate)
            if not unusable_reason(samples, rate):
                yield key, samples

    write_archive(job.outputs["eval_embeddings"], matrix_entries(_embed(job, usable())))


def _embed(job: Job, pieces: Iterable[tuple[int, np.ndarray]]) -> Iterator[tuple[int, np.ndarray]]:
    """For each key, the embeddings of its consecutive pieces."""
    embedder, rate = Embedder(job.input("embedding_model")), read_json(job.input("rate"))
    owners: list[int] = []

    def numbered() -> Iterator[tuple[int, np.ndarray]]:
        for number, (key, samples) in enumerate(pieces):
            owners.append(key)
            yield number, conform(samples, rate, FILTER_BANKS.rate)

    for key, own in groupby(extract(FILTER_BANKS, numbered()), lambda entry: owners[entry[0]]):
        yield key, np.array([embedder(filter_banks) for _, filter_banks in own])
