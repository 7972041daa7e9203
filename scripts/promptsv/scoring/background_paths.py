"""The background model's own log likelihood along its alignments and decodings."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Self

import numpy as np

from kaldi_local.archives import read_alignments, read_wanted
from promptsv.scoring.paths import PATH_SUMS, path_sums
from promptsv.scoring.shard_job import ShardJob


class BackgroundPaths:
    """`aligned` and `decoded` are `PATH_SUMS` for each pair, once `alignments` has been read.

    So a method that also scores the alignments makes each recording's features once.
    """

    def __init__(self, job: ShardJob) -> None:
        self._job = job
        self.aligned, self.decoded = np.zeros((2, len(job.trials.pair_offsets) - 1), PATH_SUMS)

    def alignments(self) -> Iterator[tuple[int, np.ndarray]]:
        job, (keys, _) = self._job, self._job.trials.pairs
        decodings = read_wanted(job.inputs.get("decodings", []), set(keys))
        decoded = lru_cache(1)(lambda key: path_sums(job.hmm, decodings[key], job.features(key)))
        for pair, alignment in read_alignments(job.input("alignments")):
            self.aligned[pair] = path_sums(job.hmm, alignment, job.features(keys[pair]))
            if keys[pair] in decodings:
                self.decoded[pair] = decoded(keys[pair])
            yield pair, alignment

    def summed(self) -> Self:
        for _ in self.alignments():
            pass
        return self
