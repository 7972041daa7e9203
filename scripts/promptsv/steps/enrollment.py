"""Adapt the background model to one shard of the speakers."""

from collections.abc import Iterator, Mapping
from itertools import batched

import numpy as np

from kaldi_local.adaptation import AlignedSpeech, map_means
from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align, decode, successes
from promptsv.errors import PromptsvError
from promptsv.inputs.dataset import Utterance
from promptsv.inputs.lexicon import Lexicon
from promptsv.spelling import spell_transcripts
from promptsv.steps.job import Job, with_progress, write_json
from promptsv.steps.recordings import enrollments

_MODELS_AT_ONCE = 32


def enroll(job: Job) -> None:
    """Writes the means [models, gaussians, dimensions], and what each enrollment covered."""
    hmm, store = Hmm.load(job.input("model")), MatrixStore(job.inputs["eval_features"])
    shard = job.settings["shard"]
    models = dict(list(enrollments(job).items())[shard["start"] : shard["stop"]])
    usable = {key: u for own in models.values() for key, u in own.items() if key in store}
    alignments, decoded = _label_frames(job, hmm, store, usable)

    def speech_of(model: str) -> AlignedSpeech:
        if not (keys := [key for key in models[model] if key in alignments]):
            raise PromptsvError(f"The model {model!r} has no usable recording. Enroll it anew.")
        features = np.concatenate([hmm.features(store[key]) for key in keys])
        return AlignedSpeech(features, np.concatenate([alignments[key] for key in keys]))

    def adapted() -> Iterator[np.ndarray]:
        for batch in batched(models, _MODELS_AT_ONCE):
            yield from map_means(
                hmm, list(map(speech_of, batch)), job.settings["adaptation"]["tau"]
            )

    shape = (len(models), *hmm.gaussians.means.shape)
    with job.outputs["speakers"].open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(means.data for means in with_progress(adapted(), len(models), "models"))

    def coverage(own: Mapping[int, Utterance]) -> dict[str, object]:
        paths = [alignments[key] for key in own if key in alignments]
        heard = hmm.phones_in(paths)
        return {
            "voiced_seconds": sum(int(hmm.is_voiced[p].sum()) for p in paths) / FRAMES_PER_SECOND,
            "covered_phones": len(heard),
            "missing_phones": [phone for phone in hmm.phones.names if phone not in heard],
            "decoded": [u.id for key, u in own.items() if key in decoded],
            "left_out": [u.id for key, u in own.items() if key not in alignments],
        }

    write_json(job.outputs["enrollment"], {model: coverage(own) for model, own in models.items()})


def _label_frames(
    job: Job, hmm: Hmm, store: MatrixStore, utterances: Mapping[int, Utterance]
) -> tuple[dict[int, np.ndarray], set[int]]:
    """Align each recording with its transcript, or else decode it. Also names the decoded ones."""

    def log_likelihoods(key: int) -> np.ndarray:
        return hmm.log_likelihoods(store[key])

    lexicon = Lexicon.load(job.input("lexicon"))
    spellings = spell_transcripts(lexicon, ((key, u.text) for key, u in utterances.items()))
    graphs = dict(zip(spellings, compile_prompts(hmm, list(spellings.values())), strict=True))
    aligned = align(hmm, graphs, graphs.__getitem__, log_likelihoods, job.settings["beam"])
    alignments = dict(successes(aligned))
    rest = [key for key in utterances if key not in alignments]
    results = decode(hmm, job.input("loop"), rest, log_likelihoods, **job.settings["search"])
    decoded = dict(successes(results))
    return alignments | decoded, set(decoded)
