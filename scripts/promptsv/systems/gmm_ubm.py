"""Lattice paper, section 3.3: one mixture for all speech, and its MAP-adapted copies."""

import numpy as np

from kaldi_local.gmm import Gmm
from promptsv.scoring.rescoring import in_blocks
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.speakers import SpeakerModels
from promptsv.scoring.top_gaussians import SelectedFrames, mean_ratios
from promptsv.systems.methods import FEATURES, Method


def gmm_ubm_ratio(job: ShardJob) -> Scores:
    gmm, speakers = Gmm.load(job.input("gmm")), SpeakerModels(job.inputs["gmm_speakers"])
    trials, top = job.trials, job.system["top_gaussians"]
    recordings, values = trials.recordings, np.zeros(len(trials))
    tests = (
        SelectedFrames.of(key, gmm.features(job.store[key]), trials.model[own], gmm.gaussians, top)
        for key, own in recordings.items()
    )
    for test, ratios in in_blocks(mean_ratios, gmm.gaussians, speakers, tests):
        values[recordings[test.key]] = ratios
    return Scores.of(values)


METHOD = Method(
    gmm_ubm_ratio,
    needs=(*FEATURES, "gmm", "gmm_speakers"),
    needs_prompts=False,
    options={"top_gaussians": 5},
    names={"gmm": "gmm"},
)
