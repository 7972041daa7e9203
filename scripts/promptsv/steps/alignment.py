"""Forced alignment of one shard of a list, with the background model or with each speaker's."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from kaldi_local.gaussians import Gaussians
from kaldi_local.graphs import GraphFile
from kaldi_local.search import align, successes
from promptsv.progress import with_progress
from promptsv.scoring.paths import SD_PATH, path_sums
from promptsv.scoring.shard_job import ShardJob

_CACHED_BYTES = 200_000_000


def align_prompts(job: ShardJob, beam: float) -> Iterator[tuple[int, np.ndarray]]:
    """By the shard's pair numbers. A pair that cannot be aligned is left out."""
    graphs, (utterances, prompts) = GraphFile(job.input("graphs")), job.trials.pairs
    results = align(
        job.hmm,
        range(len(prompts)),
        lambda pair: graphs[prompts[pair]],
        lambda pair: job.log_likelihoods(utterances[pair]),
        beam,
    )
    return successes(with_progress(results, len(prompts), "alignments"))


def align_trials(job: ShardJob, beam: float) -> np.ndarray:
    """Keeps only each path's log likelihood under both models: there is a path for every trial."""
    hmm, trials, graphs = job.hmm, job.trials, GraphFile(job.input("graphs"))

    @lru_cache(max(1, _CACHED_BYTES // (6 * hmm.gaussians.means.nbytes)))
    def speaker(model: int) -> Gaussians:
        return hmm.gaussians.with_means(job.speakers[model])

    @lru_cache(1)
    def sd_log_likelihoods(utterance: int, model: int) -> np.ndarray:
        return speaker(model).log_likelihoods(job.features(utterance))

    # Kaldi's answers lag behind what it is fed, so they need a cache of their own.
    features = lru_cache(1)(lambda key: hmm.features(job.store[key]))
    results = align(
        hmm,
        np.lexsort((trials.model, trials.utterance)).tolist(),
        lambda trial: graphs[trials.prompt[trial]],
        lambda trial: sd_log_likelihoods(trials.utterance[trial], trials.model[trial]),
        beam,
    )
    paths = np.zeros(len(trials), SD_PATH)
    for found in with_progress(results, len(trials), "alignments"):
        if found.alignment is not None:
            path = hmm, found.alignment, features(trials.utterance[found.item])
            own = job.speakers[trials.model[found.item]]
            paths[found.item] = path_sums(*path, own), path_sums(*path)
    return paths
