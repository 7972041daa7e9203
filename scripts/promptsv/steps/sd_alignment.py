"""Align each trial of a shard with its speaker's model."""

from functools import lru_cache

import numpy as np

from kaldi_local.gaussians import Gaussians
from kaldi_local.graphs import GraphFile
from kaldi_local.search import align
from promptsv.scoring.paths import SD_PATH, path_sums
from promptsv.steps.job import Job, with_progress
from promptsv.steps.shard_job import ShardJob

_CACHED_BYTES = 200_000_000


def align_trials(plain: Job) -> None:
    """Keeps only each path's log likelihood under both models: there is a path for every trial."""
    job = ShardJob(**vars(plain))
    hmm, trials, graphs = job.hmm, job.trials, GraphFile(job.input("graphs"))

    @lru_cache(max(1, _CACHED_BYTES // (6 * hmm.gaussians.means.nbytes)))
    def speaker(model: int) -> Gaussians:
        return hmm.gaussians.with_means(job.speakers[model])

    @lru_cache(1)
    def sd_log_likelihoods(utterance: int, model: int) -> np.ndarray:
        return speaker(model).log_likelihoods(job.features(utterance))

    # Kaldi's answers lag behind what it is fed, so they need a cache of their own.
    si_log_likelihoods = lru_cache(1)(lambda key: hmm.log_likelihoods(job.store[key]))
    results = align(
        hmm,
        np.lexsort((trials.model, trials.utterance)).tolist(),
        lambda trial: graphs[trials.prompt[trial]],
        lambda trial: sd_log_likelihoods(trials.utterance[trial], trials.model[trial]),
        job.settings["beam"],
    )
    paths = np.zeros(len(trials), SD_PATH)
    for found in with_progress(results, len(trials), "alignments"):
        if found.alignment is not None:
            both = found.log_likelihoods, si_log_likelihoods(trials.utterance[found.item])
            paths[found.item] = tuple(path_sums(hmm, found.alignment, matrix) for matrix in both)
    np.save(job.outputs["sd_paths"], paths)
