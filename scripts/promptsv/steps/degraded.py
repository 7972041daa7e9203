"""Cepstra of the background's degraded copies."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kaldi_local.archives import MatrixStore, write_matrices
from kaldi_local.features import extract
from promptsv.learning.augment import COPIES, degraded_copy
from promptsv.pipeline.job import Job


def features(job: Job) -> None:
    keys, front_end = MatrixStore(job.inputs["features"]).frames, job.front_end()
    copies = (
        (key * COPIES + n, degraded_copy(samples, front_end.rate, key, n + 1))
        for key, samples in job.audio(keys, front_end.rate)
        for n in range(job.params.copies)
    )
    write_matrices(job.outputs["degraded"], extract(front_end, copies))


class BackgroundCopies:
    def __init__(self, clean: Sequence[Path], degraded: Sequence[Path]) -> None:
        self.clean, self._degraded = MatrixStore(clean), MatrixStore(degraded)

    def __getitem__(self, key: int) -> list[np.ndarray]:
        """A recording's cepstra, then those of its copies, all of one shape."""
        own = range(key * COPIES, (key + 1) * COPIES)
        return [self.clean[key], *(self._degraded[n] for n in own if n in self._degraded)]
