"""Measure every system on one list."""

import math
from collections.abc import Iterator

from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.scored import Speakers, SystemScores
from promptsv.evaluation.summarise import summarise
from promptsv.inputs.trials import TrialList
from promptsv.scoring.scores import Scores
from promptsv.steps.job import Job
from promptsv.steps.recordings import enrollments, eval_utterances


def summarise_list(job: Job) -> None:
    def systems() -> Iterator[SystemScores]:
        for name, path in zip(job.settings["systems"], job.inputs["scores"], strict=True):
            scores = Scores.load(path)
            threshold = None if math.isnan(scores.threshold) else scores.threshold
            yield SystemScores(name, scores.score, scores.unscorable, threshold)

    trials = TrialList.load(job.input("trials") / "trials.npz")
    of_utterance = {u.id: u.speaker for u in eval_utterances(job) if u.speaker}
    of_model = {
        model: u.speaker
        for model, own in enrollments(job).items()
        for u in own.values()
        if u.speaker
    }
    speakers, costs = Speakers.of(trials, of_model, of_utterance), Costs(**job.settings["costs"])
    summarise(job.wildcards["list"], trials, systems(), costs, speakers).save(
        job.outputs["summary"]
    )
