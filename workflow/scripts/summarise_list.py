from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.summarise import summarise
from promptsv.pipeline.job import running
from promptsv.steps.list_scores import system_scores, trials_and_speakers

with running(snakemake) as job:
    trials, speakers = trials_and_speakers(job.input("trials"), job.params.snapshot)
    systems, costs = system_scores(job.inputs["scores"]), Costs(**job.params.costs)
    summarise(job.wildcards.list, trials, systems, costs, speakers).save(job.outputs["summary"])
