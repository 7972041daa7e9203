"""Was this prompt said? A calibrated log-likelihood ratio that takes no notice of the speaker."""

from dataclasses import replace

import numpy as np

from promptsv.base.progress import with_progress
from promptsv.base.unscorable import Unscorable
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE, with_threshold
from promptsv.systems.methods import FEATURES, Method
from promptsv.text.alignment import aligned_trials
from promptsv.text.model import TextModel


def text_llrs(job: ShardJob) -> Scores:
    model, hmm = TextModel.load(job.input("text_model"))
    tests = [(u, job.pronunciations[prompt]) for u, prompt in zip(*job.trials.pairs, strict=True)]
    aligned = aligned_trials(hmm, tests, lambda u: model.posteriors(job.store[u]))
    llrs, unscorable = np.zeros((2, len(tests))), np.full(len(tests), Unscorable.NOT_ALIGNED)
    for pair, posteriors, path in with_progress(aligned, len(tests), "alignments"):
        match = model.match(hmm, posteriors, tests[pair][1], path)
        llrs[:, pair], unscorable[pair] = (match.llr, match.replay_llr), 0
    alone, as_part = (
        with_threshold(Scores.of(own[job.trials.pair], unscorable[job.trials.pair]), job, wrong)
        for own, wrong in zip(llrs, [model.wrong_prompts, model.replays], strict=True)
    )
    return replace(alone, as_part=as_part)


METHOD = Method(
    text_llrs,
    needs=(*FEATURES, "lexicon", "text_model"),
    needs_prompts=True,
    options={**FALSE_ACCEPT_RATE, "pitch": True},
    names={"model": "model", "front_end": "front_end"},
    is_calibrated=True,
)
