"""The speaker model's embeddings of a dataset's recordings, and the voices of its enrollments."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from kaldi_local.archives import MatrixStore, write_matrices
from kaldi_local.session import Extractors
from promptsv.base.job_files import write_json
from promptsv.base.progress import with_progress
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import usable_keys
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.embedding import Embedder
from promptsv.speaker.model import SpeakerModel
from promptsv.speaker.speech import Extractor, Speech
from promptsv.speaker.trials import banded_key, packed_voice
from promptsv.speaker.voiceprint import make_voiceprint

type _Entries = Iterator[tuple[int, np.ndarray]]


@contextmanager
def _extracting(job: Job) -> Iterator[Extractor]:
    with closing(Extractors()) as features:
        embedder = Embedder(job.input("embedding")) if job.inputs["embedding"] else None
        yield Extractor(SpeakerModel.load(job.input("model")), embedder, features)


def extract(job: Job) -> None:
    features, pretrained = (MatrixStore(job.inputs[name]) for name in ("features", "embeddings"))

    def embeddings() -> _Entries:
        for key, samples in job.audio(features.frames, extractor.model.rate):
            known = features[key], pretrained[key][0] if extractor.embedder else None
            speech = Speech(extractor, samples, *known)
            yield banded_key(key, speech.band), speech.embedding(speech.band)[None]

    with _extracting(job) as extractor:
        write_matrices(job.outputs["embeddings"], embeddings())


def enroll(job: Job) -> None:
    """A band in which no recording of the dataset lies is never compared in, and is left out.

    A model that is enrolled in the narrow band needs the wideband recordings in that band too.
    Each shard makes its share of those.
    """
    dataset, shard, stored = job.dataset, job.params.speakers, MatrixStore(job.inputs["embeddings"])
    every = range(len(dataset.utterances))
    band_of = {key: band for key in every for band in Band if banded_key(key, band) in stored}
    models, bands = dataset.enrollments(shard), set(band_of.values())
    enrolled = {band_of.get(key) for keys in dataset.enrollments().values() for key in keys}
    wide = [key for key, band in band_of.items() if band is Band.WIDE and Band.NARROW in enrolled]
    share = [key for key in wide if shard["start"] <= key % len(dataset.models) < shard["stop"]]

    def speech(keys: list[int]) -> Iterator[Speech]:
        for key, samples in job.audio(keys, extractor.model.rate):
            found = Speech(extractor, samples)
            found.embeddings[band_of[key]] = stored[banded_key(key, band_of[key])][0]
            yield found

    def voices() -> _Entries:
        progress = with_progress(models.items(), len(models), "models")
        for number, (name, keys) in enumerate(progress, shard["start"]):
            voiceprint = make_voiceprint(list(speech(usable_keys(name, keys, band_of))), bands)
            yield from ((banded_key(number, b), packed_voice(v)) for b, v in voiceprint.items())

    with _extracting(job) as extractor:
        write_matrices(job.outputs["voiceprints"], voices())
        narrowed = (own.embedding(Band.NARROW)[None] for own in speech(share))
        keys = (banded_key(key, Band.NARROW) for key in share)
        write_matrices(job.outputs["narrowed"], zip(keys, narrowed, strict=True))


def list_people(job: Job) -> None:
    """Each model's usable recordings, and for each model and recording, its person's first model.

    A recording of someone unknown or not enrolled gets -1. An unknown model is its own person.
    """
    models, usable = job.dataset.enrollments(), MatrixStore(job.inputs["features"]).frames
    speakers = [next(iter(own.values())).speaker or f"\0{name}" for name, own in models.items()]
    first = {speaker: model for model, speaker in reversed(list(enumerate(speakers)))}
    people = {
        "enrolled": [usable_keys(name, keys, usable) for name, keys in models.items()],
        "of_model": [first[speaker] for speaker in speakers],
        "of_recording": [first.get(own.speaker or "", -1) for own in job.dataset.utterances],
    }
    write_json(job.outputs["people"], people)
