"""Is it this voice? A calibrated log-likelihood ratio that takes no notice of the prompt."""

from collections.abc import Iterator

import numpy as np

from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE, with_threshold
from promptsv.speaker.trials import NEEDS, VoiceTrials
from promptsv.systems.methods import FEATURES, Method

# A block is scored as a grid, so a sparse list pays for at most this many scores a trial.
_RECORDINGS_A_BLOCK = 128
_MODELS_A_BLOCK = 512


def _blocks(models: np.ndarray, recordings: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of trials with few models and few recordings each."""
    row = models // _MODELS_A_BLOCK
    column = np.unique(recordings, return_inverse=True)[1] // _RECORDINGS_A_BLOCK
    block = row.astype(np.int64) * (column.max() + 1) + column
    order = np.argsort(block)
    yield from np.split(order, np.flatnonzero(np.diff(block[order])) + 1)


def voice_llrs(job: ShardJob) -> Scores:
    voice, trials = VoiceTrials.of(job), job.trials
    llrs = np.empty(len(trials))
    for band, own in voice.by_band(trials).items():
        for block in (own[each] for each in _blocks(trials.model[own], trials.utterance[own])):
            models, row = np.unique(trials.model[block], return_inverse=True)
            keys, column = np.unique(trials.utterance[block], return_inverse=True)
            grid = voice.model.bands[band].score(voice.voices(models, band), voice.rows(keys, band))
            llrs[block] = grid[row, column]
    return with_threshold(Scores.of(llrs), job, voice.model.wide.imposters)


METHOD = Method(
    voice_llrs,
    needs=(*FEATURES, *NEEDS),
    needs_prompts=False,
    options=FALSE_ACCEPT_RATE | {"embedding_model": None},
    names={"front_end": "front_end"},
    is_calibrated=True,
)
