import math
from pathlib import Path

from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.scored import Speakers, SystemScores
from promptsv.evaluation.summarise import summarise
from promptsv.inputs.trials import TrialList
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.scoring.scores import Scores

with running(snakemake) as job:

    def system_scores(name: str, path: Path) -> SystemScores:
        scores = Scores.load(path)
        threshold = None if math.isnan(scores.threshold) else scores.threshold
        return SystemScores(name, scores.score, scores.unscorable, threshold, scores.caveat)

    trials, dataset = (
        TrialList.load(job.input("trials") / "trials.npz"),
        Snapshot.load(job.params.snapshot),
    )
    of_utterance = {u.id: u.speaker for u in dataset.utterances if u.speaker}
    of_model = {
        m: of_utterance[u] for m, own in dataset.models.items() for u in own if u in of_utterance
    }
    speakers, costs = Speakers.of(trials, of_model, of_utterance), Costs(**job.params.costs)
    systems = map(system_scores, job.params.systems, job.inputs["scores"])
    summarise(job.wildcards.list, trials, systems, costs, speakers).save(job.outputs["summary"])
