"""Metrics and trained fusion, which need a whole list and who speaks in it."""

from pathlib import Path

from promptsv.data.trials import TrialList
from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summarise import summarise
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import DATASET_SNAPSHOT, stored
from promptsv.scoring.scores import Scores


def summarise_list(job: Job) -> None:
    trials, speakers = _trials_and_speakers(job.input("trials"))
    systems = ((path.stem, Scores.load(path)) for path in job.inputs["scores"])
    summary = summarise(job.wildcards["list"], trials, speakers, systems, Costs(**job.params.costs))
    summary.save(job.outputs["summary"])


def fit_fusion(job: Job) -> None:
    from promptsv.evaluation.trained_fusion import ScoredList, fuse
    from promptsv.scoring.paths import first_unscorable

    def scored(name: str, prefix: str = "") -> ScoredList:
        parts = {path.stem: Scores.load(path) for path in job.inputs[f"{prefix}parts"]}
        return ScoredList(name, *_trials_and_speakers(job.input(f"{prefix}trials")), parts)

    wanted = scored(job.wildcards["list"])
    llrs, caveat = fuse(scored(job.params.development, "development_"), wanted)
    unscorable = first_unscorable(*(part.unscorable for part in wanted.parts.values()))
    threshold = Costs(**job.params.costs).bayes_threshold
    Scores.of(llrs, unscorable, threshold, caveat).save(job.outputs["scores"])


def _trials_and_speakers(folder: Path) -> tuple[TrialList, Speakers]:
    trials = TrialList.load(folder / "trials.npz")
    dataset = stored(DATASET_SNAPSHOT.format(dataset=folder.parts[0]))
    of_test = {u.id: u.speaker for u in dataset.utterances if u.speaker}
    of_model = {m: of_test[u] for m, own in dataset.models.items() for u in own if u in of_test}
    return trials, Speakers.of(trials, of_model, of_test)
