"""Decode audio and extract cepstra."""

from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import write_matrices
from kaldi_local.features import extract
from promptsv.audio.reading import unusable_reason
from promptsv.base.job_files import write_json
from promptsv.pipeline.job import Job


def features(job: Job) -> None:
    """With the reason for each recording of the shard that gets none."""
    keys, front_end = range(job.params.audio["start"], job.params.audio["stop"]), job.front_end()
    unusable = {}

    def recordings() -> Iterator[tuple[int, np.ndarray]]:
        for key, samples in job.audio(keys, front_end.rate):
            if reason := unusable_reason(samples, front_end.rate):
                unusable[key] = reason
            else:
                yield key, samples

    write_matrices(job.outputs["features"], extract(front_end, recordings()))
    write_json(job.outputs["unusable"], unusable)
