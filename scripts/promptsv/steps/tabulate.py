"""Write a dataset's metrics as tables."""

from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import metrics_tsv, write_tables
from promptsv.steps.job import Job


def tabulate(job: Job) -> None:
    lists, synthetic = list(map(ListSummary.load, job.inputs["summary"])), job.settings["synthetic"]
    job.outputs["metrics"].write_text(metrics_tsv(lists, synthetic), encoding="utf-8")
    write_tables(job.outputs["tables"], lists, synthetic)
