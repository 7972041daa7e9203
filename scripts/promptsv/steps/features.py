"""Decode audio and extract cepstra."""

from collections.abc import Iterator, Sequence

import numpy as np

from kaldi_local.archives import matrix_entries, write_archive
from kaldi_local.features import FrontEnd, extract
from promptsv.inputs.audio import native_rate, read_audio, unusable_reason
from promptsv.inputs.dataset import Utterance
from promptsv.steps.job import Job, read_json, with_progress, write_json
from promptsv.steps.recordings import background_utterances, eval_utterances

_WIDEBAND, _TELEPHONE = 16_000, 8_000
_RATES_SAMPLED = 200


def choose_rate(job: Job) -> None:
    """16 kHz, unless most of the background has a narrower band. Tests have no say in it."""
    utterances = background_utterances(job)
    sample = utterances[:: max(1, len(utterances) // _RATES_SAMPLED)]
    rate = np.median([native_rate(utterance.clip) for utterance in sample])
    write_json(job.outputs["rate"], _WIDEBAND if rate >= _WIDEBAND else _TELEPHONE)


def background_features(job: Job) -> None:
    _extract_shard(job, background_utterances(job), "background")


def eval_features(job: Job) -> None:
    _extract_shard(job, eval_utterances(job), "eval")


def _extract_shard(job: Job, utterances: Sequence[Utterance], part: str) -> None:
    """Each recording of the shard gets either features or the reason why it has none."""
    front_end = FrontEnd(read_json(job.input("rate")), **job.settings["front_end"])
    keys = range(job.settings["shard"]["start"], job.settings["shard"]["stop"])
    unusable = {}

    def recordings() -> Iterator[tuple[int, np.ndarray]]:
        for key in with_progress(keys, len(keys), "recordings"):
            samples = read_audio(utterances[key].clip, front_end.rate)
            if reason := unusable_reason(samples, front_end.rate):
                unusable[key] = reason
            else:
                yield key, samples

    write_archive(job.outputs[f"{part}_features"], matrix_entries(extract(front_end, recordings())))
    write_json(job.outputs[f"{part}_unusable"], unusable)
