"""The baseline of a pretrained embedding: its plain cosine, with nothing learnt."""

from collections.abc import Iterable

import numpy as np

from kaldi_local.archives import MatrixStore
from promptsv.base.job_files import read_json
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.speaker.vectors import dot_products, unit
from promptsv.systems.methods import FEATURES, Method


def cosines(job: ShardJob) -> Scores:
    stored, scores = MatrixStore(job.inputs["embeddings"]), np.empty(len(job.trials))

    def vectors(keys: Iterable[int]) -> np.ndarray:
        return unit(np.concatenate([stored[key] for key in keys]))

    enrolled = read_json(job.input("people"))["enrolled"]
    means = unit(np.array([vectors(keys).sum(axis=0) for keys in enrolled]))
    for block, models, keys, places in job.trials.grids():
        scores[block] = dot_products(means[models], vectors(keys))[places]
    return Scores.of(scores)


METHOD = Method(
    cosines,
    needs=(*FEATURES, "embeddings", "people"),
    needs_prompts=False,
    options={"embedding_model": "campplus"},
    names={"front_end": "front_end"},
)
