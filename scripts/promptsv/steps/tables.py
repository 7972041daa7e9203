"""Tables, from the summaries of the lists."""

import shutil
from dataclasses import replace

from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import figure_table, metrics_tsv, result_tables, write_tables
from promptsv.pipeline.job import Job


def publish(job: Job) -> None:
    """Snakemake's own report shows the files of a folder that only the workflow writes to."""
    with job.publishing() as folder:
        shutil.copytree(job.outputs["files"], folder, dirs_exist_ok=True)


def tabulate(job: Job) -> None:
    lists, synthetic = list(map(ListSummary.load, job.inputs["summary"])), job.params.synthetic
    job.outputs["metrics"].write_text(metrics_tsv(lists, synthetic), encoding="utf-8")
    tables = result_tables(lists, job.params.labels, synthetic, job.params.tables)
    write_tables(job.outputs["files"], tables, job.wildcards["dataset"])
    publish(job)


def tabulate_datasets(job: Job) -> None:
    labels, synthetic, lists = job.params.labels, job.params.synthetic, []
    for path in job.inputs["summary"]:
        name = ": ".join(labels.get(each, each) for each in (path.parts[0], path.stem))
        lists.append(replace(ListSummary.load(path), name=name))
    caption = "EER in percent" + f"; synthetic speech in {', '.join(synthetic)}" * bool(synthetic)
    with job.publishing() as folder:
        write_tables(folder, {"eer": figure_table(lists, "eer", caption, True, labels)}, "datasets")
