"""Cepstra of the background's degraded copies."""

from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from kaldi_local.features import FrontEnd, extract
from promptsv.augment import COPIES, degraded_copy
from promptsv.inputs.audio import read_audio
from promptsv.steps.job import Job, read_json, with_progress
from promptsv.steps.recordings import background_utterances


def _copy_key(key: int, copy: int) -> int:
    return key * COPIES + copy - 1


def degraded_features(job: Job) -> None:
    """Copies of those recordings of one shard that have features."""
    front_end = FrontEnd(read_json(job.input("rate")), **job.settings["front_end"])
    utterances = background_utterances(job)
    keys = list(MatrixStore(job.inputs["background_features"]).frames)

    def copies() -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            samples = read_audio(utterances[key].clip, front_end.rate)
            for copy in range(1, COPIES + 1):
                yield _copy_key(key, copy), degraded_copy(samples, front_end.rate, key, copy)

    write_archive(job.outputs["degraded_features"], matrix_entries(extract(front_end, copies())))


class BackgroundCopies:
    """For a job that needs `background_features` and `degraded_features`."""

    def __init__(self, job: Job) -> None:
        self.clean = MatrixStore(job.inputs["background_features"])
        self._degraded = MatrixStore(job.inputs["degraded_features"])

    def __getitem__(self, key: int) -> list[np.ndarray]:
        """A recording's cepstra, then those of its copies, all of one shape."""
        degraded = (self._degraded[_copy_key(key, copy)] for copy in range(1, COPIES + 1))
        return [self.clean[key], *degraded]
