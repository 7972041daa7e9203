"""Is it this voice? A calibrated log-likelihood ratio that takes no notice of the prompt."""

from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import MatrixStore
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE, with_threshold
from promptsv.speaker.model import SpeakerModel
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
    voice, trials = SpeakerModel.load(job.input("voice_model")), job.trials
    voiceprints = MatrixStore(job.inputs["voiceprints"])
    representations = MatrixStore(job.inputs["representations"])
    llrs = np.empty(len(trials))
    for block in _blocks(trials.model, trials.utterance):
        models, row = np.unique(trials.model[block], return_inverse=True)
        keys, column = np.unique(trials.utterance[block], return_inverse=True)
        grid = voice.score(
            [voiceprints[model][0] for model in models.tolist()],
            [representations[key][0] for key in keys.tolist()],
        )
        llrs[block] = grid[row, column]
    return with_threshold(Scores.of(llrs), job, voice.imposters)


METHOD = Method(
    voice_llrs,
    needs=(*FEATURES, "voice_model", "voiceprints", "representations"),
    needs_prompts=False,
    options=FALSE_ACCEPT_RATE | {"embedding_model": None},
    names={"front_end": "front_end"},
    is_calibrated=True,
)
