"""Train the speaker model."""

from concurrent.futures import ThreadPoolExecutor
from itertools import batched

import numpy as np

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND, extract
from promptsv.base.limits import MIN_BACKGROUND_SPEAKERS
from promptsv.pipeline.job import Job
from promptsv.speaker import training
from promptsv.speaker.bandwidth import NARROW_FRONT_END, Band, bands_at, narrow_copies
from promptsv.speaker.model import BandModel, SpeakerModel
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.embeddings import embedded

_MOST_SECONDS = 15  # of each recording
_SMALL_SHARE = 0.2  # of `most_recordings`, where copies take long to extract and teach less


def train(job: Job) -> None:
    front_end, utterances = job.front_end(), job.background.utterances
    speakers = {key: utterances[key].speaker for key in MatrixStore(job.inputs["features"]).frames}
    most_speakers, most = job.params.most_speakers, job.params.most_recordings
    enough = max(MIN_BACKGROUND_SPEAKERS, int(_SMALL_SHARE * most) // training.LEAST_RECORDINGS)
    few = training.sampled_recordings(speakers, min(most_speakers, enough), _SMALL_SHARE * most)

    def in_band(band: Band) -> BandModel:
        if band is Band.NARROW:
            return training.train_supervectors(few, _narrow(job, few), NARROW_FRONT_END, band)
        many = training.sampled_recordings(speakers, most_speakers, most)
        return training.train_supervectors(many, _wide(job), front_end, band)

    if job.inputs["embedding"]:
        model = training.train_projection(few, _pretrained(job, few), front_end, job.params.window)
    else:
        with ThreadPoolExecutor(job.threads) as pool:
            bands = bands_at(front_end.rate)
            model = SpeakerModel(dict(zip(bands, pool.map(in_band, bands), strict=True)))
    model.save(job.outputs["model"])


def _wide(job: Job) -> training.Reader:
    copies = BackgroundCopies(job.inputs["features"], job.inputs["degraded"])
    return lambda key: [own[: _MOST_SECONDS * FRAMES_PER_SECOND].copy() for own in copies[key]]


def _narrow(job: Job, keys: training.Speakers) -> training.Reader:
    rate = job.front_end().rate
    audio = (
        copy
        for key, samples in job.audio(keys, rate)
        for copy in narrow_copies(samples[: _MOST_SECONDS * rate], rate, key)
    )
    cepstra = [static for _, static in extract(NARROW_FRONT_END, enumerate(audio))]
    return dict(zip(keys, batched(cepstra, len(cepstra) // len(keys)), strict=True)).__getitem__


def _pretrained(job: Job, keys: training.Speakers) -> np.ndarray:
    rate = job.front_end().rate
    recordings = job.audio(keys, rate)
    audio = (own for key, samples in recordings for own in training.excerpts(samples, rate, key))
    return np.concatenate([vector for _, vector in embedded(job, enumerate(audio))])
