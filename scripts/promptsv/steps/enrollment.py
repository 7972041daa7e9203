"""Adapt the background model to one shard of the speakers."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from kaldi_local.adaptation import AlignedSpeech, map_means, mllr_map_means
from kaldi_local.archives import MatrixStore, read_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import compile_prompts
from kaldi_local.mllr import RegressionTree, regression_tree_text
from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from kaldi_local.search import align, decode, successes
from promptsv.decoding_accuracy import count_errors
from promptsv.inputs.dataset import Utterance
from promptsv.inputs.lexicon import Lexicon
from promptsv.pronouncing import pronounce_transcripts
from promptsv.scoring.speakers import write_speaker_models
from promptsv.steps.job import Job, read_json, with_progress, write_json
from promptsv.steps.recordings import shard_enrollments, usable_keys
from promptsv.units import Splitter

_MODELS_AT_ONCE = 32


def enroll(job: Job) -> None:
    """Writes the means [models, gaussians, dimensions], and what each enrollment covered."""
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["eval_features"])
    models, adaptation = shard_enrollments(job), job.settings["adaptation"]
    usable = {key: u for own in models.values() for key, u in own.items() if key in store}
    lexicon = Lexicon.load(job.input("lexicon"))
    pronounced = pronounce_transcripts(lexicon, ((key, u.text) for key, u in usable.items()))
    if adaptation["supervised"]:
        alignments, decoded = _label_frames(job, hmm, store, usable, pronounced)
        accuracy = None
    else:
        alignments = _read(job.inputs["best_paths"], usable)
        decoded, accuracy = set(alignments), _accuracy(job, lexicon, pronounced)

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
            "decoding": accuracy and accuracy(own),
        }

    write_json(job.outputs["enrollment"], {model: coverage(own) for model, own in models.items()})


def _adapt(
    hmm: Hmm, speakers: Iterable[AlignedSpeech], adaptation: Mapping[str, Any]
) -> Iterator[np.ndarray]:
    if classes := adaptation["mllr_classes"]:
        tree = RegressionTree.parse(regression_tree_text(hmm, classes), hmm.gaussians)
        yield from (mllr_map_means(hmm, tree, speech, adaptation["tau"]) for speech in speakers)
    else:
        for batch in batched(speakers, _MODELS_AT_ONCE):
            yield from map_means(hmm, batch, adaptation["tau"])


def _read(archives: Iterable[Path], keys: Container[int]) -> dict[int, np.ndarray]:
    return {key: row for path in archives for key, row in read_alignments(path) if key in keys}


def _accuracy(
    job: Job, lexicon: Lexicon, pronounced: Mapping[int, Pronunciations]
) -> Callable[[Iterable[int]], dict[str, object]]:
    """Counts the loop's errors on those of some recordings that have a transcript."""
    loop, labels = read_json(job.input("loop_units")), _read(job.inputs["best_units"], pronounced)
    splitter = Splitter(lexicon, loop["kind"])
    decoded = {key: [loop["units"][n - 1] for n in labels.get(key, [])] for key in pronounced}
    return lambda keys: count_errors(
        splitter, ((pronounced[key], decoded[key]) for key in keys if key in pronounced)
    )


def _label_frames(
    job: Job,
    hmm: Hmm,
    store: MatrixStore,
    keys: Iterable[int],
    pronounced: Mapping[int, Pronunciations],
) -> tuple[dict[int, np.ndarray], set[int]]:
    """Align each recording with its transcript, or else decode it. Also names the decoded ones."""

    def log_likelihoods(key: int) -> np.ndarray:
        return hmm.log_likelihoods(store[key])

    graphs = dict(zip(pronounced, compile_prompts(hmm, list(pronounced.values())), strict=True))
    aligned = align(hmm, graphs, graphs.__getitem__, log_likelihoods, job.settings["beam"])
    alignments = dict(successes(aligned))
    rest = [key for key in keys if key not in alignments]
    results = decode(hmm, job.input("loop"), rest, log_likelihoods, **job.settings["search"])
    decoded = dict(successes(results))
    return alignments | decoded, set(decoded)
