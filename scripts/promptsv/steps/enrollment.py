"""Adapt the background model to one shard of the speakers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import batched
from typing import Any

import numpy as np

from kaldi_local.adaptation import AlignedSpeech, map_means, mllr_map_means
from kaldi_local.archives import MatrixStore, read_wanted
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import prompt_graphs
from kaldi_local.mllr import RegressionTree, regression_tree_text
from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from kaldi_local.search import align_transcripts, decode
from promptsv.base.job_files import write_json
from promptsv.base.progress import with_progress
from promptsv.data.dataset import Utterance
from promptsv.evaluation.decoding_accuracy import count_errors
from promptsv.lexicon.lexicon import Lexicon, pronounce_transcripts
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import usable_keys
from promptsv.scoring.speakers import write_speaker_models
from promptsv.steps.search import loop_of

_MODELS_AT_ONCE = 32


def enroll(job: Job) -> None:
    """Writes the means [models, gaussians, dimensions], and what each enrollment covered."""
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["features"])
    models, adaptation = job.dataset.enrollments(job.params.speakers), job.params.adaptation
    texts = {key: u.text for own in models.values() for key, u in own.items() if key in store}
    pronounced = pronounce_transcripts(Lexicon.load(job.input("lexicon")), texts.items())
    aligned, decoded = {}, read_wanted(job.inputs.get("best_paths", []), texts)
    if adaptation["supervised"]:
        graphs, beam = prompt_graphs(hmm, pronounced), job.params.beam
        aligned = align_transcripts(hmm, graphs, lambda key: hmm.features(store[key]), beam)
        if rest := [key for key in texts if key not in aligned]:
            scored = ((key, hmm.log_likelihoods(store[key])) for key in rest)
            decoded = dict(decode(hmm, loop_of(job).graph(hmm), scored, **job.params.pruning))
    alignments, accuracy = aligned | decoded, _loop_accuracy(job, pronounced)

    def speech_of(model: str) -> AlignedSpeech:
        keys = usable_keys(model, models[model], alignments)
        features = np.concatenate([hmm.features(store[key]) for key in keys])
        return AlignedSpeech(features, np.concatenate([alignments[key] for key in keys]))

    means = with_progress(_adapt(hmm, map(speech_of, models), adaptation), len(models), "models")
    write_speaker_models(job.outputs["speakers"], means, (len(models), *hmm.gaussians.means.shape))

    def coverage(own: Mapping[int, Utterance]) -> dict[str, object]:
        paths = [alignments[key] for key in own if key in alignments]
        heard = hmm.phones_in(paths)
        return {
            "voiced_seconds": sum(int(hmm.is_voiced[p].sum()) for p in paths) / FRAMES_PER_SECOND,
            "covered_phones": len(heard),
            "missing_phones": [phone for phone in hmm.phones.names if phone not in heard],
            "decoded": [u.id for key, u in own.items() if key in decoded],
            "left_out": [u.id for key, u in own.items() if key not in alignments],
            "decoding": accuracy and accuracy(own.keys() & pronounced),
        }

    write_json(job.outputs["coverage"], {model: coverage(own) for model, own in models.items()})


def _adapt(
    hmm: Hmm, speakers: Iterable[AlignedSpeech], adaptation: Mapping[str, Any]
) -> Iterator[np.ndarray]:
    if classes := adaptation["mllr_classes"]:
        tree = RegressionTree.parse(regression_tree_text(hmm, classes), hmm.gaussians)
        yield from (mllr_map_means(hmm, tree, speech, adaptation["tau"]) for speech in speakers)
    else:
        for batch in batched(speakers, _MODELS_AT_ONCE):
            yield from map_means(hmm, batch, adaptation["tau"])


def _loop_accuracy(
    job: Job, pronounced: Mapping[int, Pronunciations]
) -> Callable[[Iterable[int]], dict[str, object]] | None:
    """Counts the errors of the lattices' best paths in recordings that have a transcript."""
    if job.params.adaptation["supervised"]:
        return None
    loop, labels = loop_of(job), read_wanted(job.inputs["best_units"], pronounced)
    units = list(map(" ".join, loop.counts))
    pairs = {k: (own, [units[n - 1] for n in labels.get(k, [])]) for k, own in pronounced.items()}
    return lambda keys: count_errors(loop.splitter, map(pairs.__getitem__, keys))
