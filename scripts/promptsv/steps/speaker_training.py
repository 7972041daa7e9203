"""Prepare the background for the speaker model, and train it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kaldi_local.archives import MatrixStore, write_matrices
from kaldi_local.features import FRAMES_PER_SECOND, FrontEnd, extract
from kaldi_local.session import Extractors
from promptsv.audio.reading import conform, read_audio
from promptsv.base.progress import with_progress
from promptsv.data.dataset import Utterance
from promptsv.learning.augment import COPIES
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import Shard
from promptsv.speaker.background import (
    MOST_FRAMES,
    Choice,
    chosen_recordings,
    embedded_recordings,
)
from promptsv.speaker.bandwidth import NARROW_FRONT_END, Band, bands_at, narrow_copy
from promptsv.speaker.embedding import Embedder
from promptsv.speaker.embedding_training import train_embedding_model, versions
from promptsv.speaker.model import BandModel, SpeakerModel
from promptsv.speaker.speech import embed
from promptsv.speaker.training import Recording, train_band_model
from promptsv.steps.degraded import BackgroundCopies


@dataclass(frozen=True)
class _Speakers:
    utterances: Sequence[Utterance]
    frames: Mapping[int, int]  # of the usable recordings
    rate: int
    most_speakers: int
    most_recordings: int

    @classmethod
    def of(cls, job: Job) -> Self:
        frames, rate = MatrixStore(job.inputs["features"]).frames, job.params.rate
        return cls(job.background.utterances, frames, rate, **job.params.limits)

    @property
    def _speakers(self) -> dict[int, str | None]:
        return {key: self.utterances[key].speaker for key in self.frames}

    def chosen(self, band: Band) -> dict[int, Choice]:
        if band not in bands_at(self.rate):
            return {}
        return chosen_recordings(self._speakers, band, self.most_speakers, self.most_recordings)

    def embedded(self) -> dict[int, Choice]:
        return embedded_recordings(self._speakers, self.most_speakers, self.most_recordings)

    def samples(self, key: int) -> np.ndarray:
        return read_audio(self.utterances[key].clip, self.rate)


def _within(shard: Shard, keys: Iterable[int]) -> list[int]:
    return [key for key in keys if shard["start"] <= key < shard["stop"]]


def narrow_features(job: Job) -> None:
    background = _Speakers.of(job)
    keys = _within(job.params.audio, background.chosen(Band.NARROW))

    def copies() -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            samples = conform(background.samples(key), background.rate, NARROW_FRONT_END.rate)
            samples = samples[: NARROW_FRONT_END.rate * MOST_FRAMES // FRAMES_PER_SECOND]
            for copy in range(1 + COPIES):
                narrow = narrow_copy(samples, NARROW_FRONT_END.rate, copy, key)
                yield key * (1 + COPIES) + copy, narrow

    write_matrices(job.outputs["narrow"], extract(NARROW_FRONT_END, copies()))


def embed_background(job: Job) -> None:
    background, embedder, window = (
        _Speakers.of(job),
        Embedder(job.input("model")),
        job.params.window,
    )
    keys, rate = _within(job.params.audio, background.embedded()), background.rate

    def embeddings(features: Extractors) -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            excerpts = versions(background.samples(key), rate, key)
            yield key, np.array([embed(embedder, features, window, own, rate) for own in excerpts])

    with closing(Extractors()) as features:
        write_matrices(job.outputs["embeddings"], embeddings(features))


def train(job: Job) -> None:
    trained = _on_embeddings if job.inputs["embeddings"] else _supervectors
    trained(job, _Speakers.of(job), job.front_end()).save(job.outputs["model"])


def _on_embeddings(job: Job, background: _Speakers, front_end: FrontEnd) -> SpeakerModel:
    chosen, embeddings = background.embedded(), MatrixStore(job.inputs["embeddings"])
    pretrained = np.array([embeddings[key] for key in chosen])
    speakers = np.array([own.speaker for own in chosen.values()])
    return train_embedding_model(pretrained, speakers, front_end, job.params.window)


def _supervectors(job: Job, background: _Speakers, front_end: FrontEnd) -> SpeakerModel:
    wide = BackgroundCopies(job.inputs["features"], job.inputs["degraded"])
    narrow = MatrixStore(job.inputs["narrow"])

    def cepstra(band: Band, key: int) -> list[np.ndarray]:
        first = key * (1 + COPIES)
        copies = wide[key] if band is Band.WIDE else [narrow[first + n] for n in range(1 + COPIES)]
        return [static[:MOST_FRAMES].copy() for static in copies]

    def trained(band: Band) -> BandModel:
        recordings = [
            Recording(key, choice.speaker, choice.is_probe, partial(cepstra, band, key))
            for key, choice in background.chosen(band).items()
        ]
        own = front_end if band is Band.WIDE else NARROW_FRONT_END
        return train_band_model(recordings, own, band)

    return SpeakerModel({band: trained(band) for band in bands_at(front_end.rate)})
