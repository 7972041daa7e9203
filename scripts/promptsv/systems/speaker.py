"""Is it this voice? A calibrated log-likelihood ratio that takes no notice of the prompt."""

import numpy as np

from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE, with_threshold
from promptsv.speaker.trials import NEEDS, VoiceTrials
from promptsv.systems.methods import FEATURES, Method


def voice_llrs(job: ShardJob) -> Scores:
    voice, trials = VoiceTrials(job), job.trials
    llrs = np.empty(len(trials))
    for band, own in voice.by_band().items():
        for block, models, keys, places in trials.select(own).grids():
            voices, tests = voice.voices(models, band), voice.embeddings(keys, band)
            llrs[own[block]] = voice.model.bands[band].score(voices, tests)[places]
    return with_threshold(Scores.of(llrs), job, voice.model.wide.imposters)


METHOD = Method(
    voice_llrs,
    needs=(*FEATURES, *NEEDS),
    needs_prompts=False,
    options=FALSE_ACCEPT_RATE | {"embedding_model": None},
    names={"front_end": "front_end"},
    is_calibrated=True,
)
