"""Kaldi's searches of one shard: forced alignment, free decoding and lattices."""

import logging
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from kaldi_local import search
from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.gaussians import Gaussians
from kaldi_local.lattices import generate_lattices
from kaldi_local.model import Hmm
from promptsv.base.progress import with_progress
from promptsv.lexicon.lexicon import Lexicon
from promptsv.pipeline.job import Job
from promptsv.scoring.paths import SD_PATH, path_sums
from promptsv.scoring.shard_job import ShardJob
from promptsv.steps.loop import Loop

_CACHED_BYTES = 200_000_000


def align_prompts(job: ShardJob, beam: float) -> Iterator[tuple[int, np.ndarray]]:
    """By the shard's pair numbers. A pair that cannot be aligned is left out."""
    graph_of, (utterances, prompts) = job.graphs(job.hmm), job.trials.pairs
    paths = search.align(
        job.hmm,
        range(len(prompts)),
        lambda pair: graph_of(prompts[pair]),
        lambda pair: job.log_likelihoods(utterances[pair]),
        beam,
    )
    return with_progress(paths, len(prompts), "alignments")


def align_trials(job: ShardJob, beam: float) -> np.ndarray:
    """Keeps only each path's log likelihood under both models: there is a path for every trial."""
    hmm, trials, graph_of = job.hmm, job.trials, job.graphs(job.hmm)

    @lru_cache(max(1, _CACHED_BYTES // (6 * hmm.gaussians.means.nbytes)))
    def speaker(model: int) -> Gaussians:
        return hmm.gaussians.with_means(job.speakers[model])

    @lru_cache(1)
    def sd_log_likelihoods(utterance: int, model: int) -> np.ndarray:
        return speaker(model).log_likelihoods(job.features(utterance))

    # Kaldi's answers lag behind what it is fed, so they need a cache of their own.
    features = lru_cache(1)(lambda key: hmm.features(job.store[key]))
    paths = search.align(
        hmm,
        np.lexsort((trials.model, trials.utterance)).tolist(),
        lambda trial: graph_of(trials.prompt[trial]),
        lambda trial: sd_log_likelihoods(trials.utterance[trial], trials.model[trial]),
        beam,
    )
    sums = np.zeros(len(trials), SD_PATH)
    for trial, alignment in with_progress(paths, len(trials), "alignments"):
        path = hmm, alignment, features(trials.utterance[trial])
        sums[trial] = path_sums(*path, job.speakers[trials.model[trial]]), path_sums(*path)
    return sums


def align(job: Job) -> None:
    shard = ShardJob(job.inputs, int(job.wildcards["trial_shard"]))
    write_alignments(job.outputs["alignments"], align_prompts(shard, job.params.beam))


def align_speakers(job: Job) -> None:
    shard = ShardJob(job.inputs, int(job.wildcards["trial_shard"]))
    np.save(job.outputs["paths"], align_trials(shard, job.params.beam))


def loop_of(job: Job) -> Loop:
    return Loop.of(job.background.utterances, Lexicon.load(job.input("lexicon")), **job.params.loop)


def _log_likelihoods(hmm: Hmm, store: MatrixStore) -> Iterator[tuple[int, np.ndarray]]:
    for key in with_progress(store.frames, len(store.frames), "recordings"):
        yield key, hmm.log_likelihoods(store[key])


def decode(job: Job) -> None:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["features"])
    graph, scored = loop_of(job).graph(hmm), _log_likelihoods(hmm, store)
    paths = search.decode(hmm, graph, scored, **job.params.pruning)
    write_alignments(job.outputs["decodings"], paths)


def lattices(job: Job) -> None:
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["features"])
    loop, scored = loop_of(job), _log_likelihoods(hmm, store)
    graph, archive = loop.graph(hmm, unigram=True), job.outputs["lattices"]
    paths = generate_lattices(hmm, graph, list(loop.counts), scored, archive, **job.params.pruning)
    write_alignments(job.outputs["best_paths"], ((k, p.alignment) for k, p in paths.items()))
    write_alignments(job.outputs["best_units"], ((k, p.labels) for k, p in paths.items()))
    if failed := len(store.frames) - len(paths):
        logging.getLogger(__name__).warning("%d recordings have no lattice", failed)
