"""Run the optional pretrained speaker embedding."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND, extract
from promptsv.augment import degraded_copy
from promptsv.inputs.audio import conform, read_audio, unusable_reason
from promptsv.inputs.dataset import Utterance
from promptsv.pipeline.snapshot import Shard
from promptsv.progress import with_progress
from promptsv.speaker.background import chosen_recordings, excerpts
from promptsv.speaker.embedding import FILTER_BANKS, Embedder

type Rows = Iterator[tuple[int, np.ndarray]]


def background_pieces(
    utterances: Sequence[Utterance], frames: Mapping[int, int], shard: Shard, rate: int
) -> Rows:
    """The excerpts of those recordings of the shard that the voice model learns from."""
    chosen = chosen_recordings({key: utterances[key].speaker for key in frames})
    keys = [key for key in chosen if shard["start"] <= key < shard["stop"]]
    step = rate // FRAMES_PER_SECOND
    for key in with_progress(keys, len(keys), "recordings"):
        samples = read_audio(utterances[key].clip, rate)
        for excerpt in excerpts(key, frames[key]):
            copy = degraded_copy(samples, rate, key, excerpt.copy)
            yield key, copy[excerpt.frames.start * step : excerpt.frames.stop * step]


def usable_recordings(utterances: Sequence[Utterance], shard: Shard, rate: int) -> Rows:
    keys = range(shard["start"], shard["stop"])
    for key in with_progress(keys, len(keys), "recordings"):
        samples = read_audio(utterances[key].clip, rate)
        if not unusable_reason(samples, rate):
            yield key, samples


def embed(embedder: Embedder, pieces: Rows, rate: int) -> Rows:
    """For each key, the embeddings of its consecutive pieces."""
    owners: list[int] = []

    def numbered() -> Iterator[tuple[int, np.ndarray]]:
        for number, (key, samples) in enumerate(pieces):
            owners.append(key)
            yield number, conform(samples, rate, FILTER_BANKS.rate)

    for key, own in groupby(extract(FILTER_BANKS, numbered()), lambda entry: owners[entry[0]]):
        yield key, np.array([embedder(filter_banks) for _, filter_banks in own])
