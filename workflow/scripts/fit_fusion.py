from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.trained_fusion import ScoredList, fuse
from promptsv.pipeline.job import running
from promptsv.scoring.paths import first_unscorable
from promptsv.scoring.scores import Scores
from promptsv.steps.list_scores import system_scores, trials_and_speakers

with running(snakemake) as job:

    def scored(name: str, trials: str, parts: str) -> ScoredList:
        folder = job.input(trials)
        listed = trials_and_speakers(folder, folder.parents[1] / "snapshot.pickle")
        return ScoredList(name, *listed, list(system_scores(job.inputs[parts])))

    wanted = scored(job.wildcards.list, "trials", "parts")
    development = scored(job.params.development, "development_trials", "development_parts")
    llrs, caveat = fuse(development, wanted)
    unscorable = first_unscorable(*(Scores.load(path).unscorable for path in job.inputs["parts"]))
    threshold = Costs(**job.params.costs).bayes_threshold
    Scores.of(llrs, unscorable, threshold, caveat).save(job.outputs["scores"])
