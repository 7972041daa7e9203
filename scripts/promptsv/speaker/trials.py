"""The voices and embeddings of a trial list, which Kaldi archives hold by number and band."""

from collections.abc import Iterable

import numpy as np

from kaldi_local.archives import MatrixStore
from promptsv.scoring.shard_job import ShardJob
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import SpeakerModel, Voice

NEEDS = ("speaker_model", "voiceprints", "speaker_embeddings", "narrowed")


def banded_key[T: (int, np.ndarray)](number: T, band: Band) -> T:
    return number * len(Band) + list(Band).index(band)


def packed_voice(voice: Voice) -> np.ndarray:
    return np.append([voice.cohort_speaker, voice.own_llr, voice.reliability], voice.vector)[None]


class VoiceTrials:
    def __init__(self, job: ShardJob) -> None:
        self.model = SpeakerModel.load(job.input("speaker_model"))
        self._trials, self._voices = job.trials, MatrixStore(job.inputs["voiceprints"])
        self._tests = MatrixStore([*job.inputs["speaker_embeddings"], *job.inputs["narrowed"]])

    def has_band(self, models: np.ndarray, band: Band) -> np.ndarray:
        return np.isin(banded_key(models, band), list(self._voices.frames))

    def by_band(self) -> dict[Band, np.ndarray]:
        """The trials that are compared in each band: the wide one, if both sides have it."""
        is_wide = np.isin(banded_key(self._trials.utterance, Band.WIDE), list(self._tests.frames))
        is_wide &= self.has_band(self._trials.model, Band.WIDE)
        found = {Band.WIDE: is_wide, Band.NARROW: ~is_wide}
        return {band: np.flatnonzero(own) for band, own in found.items() if own.any()}

    def voices(self, models: Iterable[int], band: Band) -> list[Voice]:
        rows = (self._voices[banded_key(model, band)][0] for model in models)
        return [Voice(row[3:], int(row[0]), float(row[1]), float(row[2])) for row in rows]

    def embeddings(self, keys: Iterable[int], band: Band) -> np.ndarray:
        return np.concatenate([self._tests[banded_key(key, band)] for key in keys])
