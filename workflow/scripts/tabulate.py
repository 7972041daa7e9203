from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import metrics_tsv, write_tables
from promptsv.pipeline.job import running
from promptsv.pipeline.publishing import publishing

with running(snakemake) as job:
    lists, synthetic = list(map(ListSummary.load, job.inputs["summary"])), job.params.synthetic
    job.outputs["metrics"].write_text(metrics_tsv(lists, synthetic), encoding="utf-8")
    with publishing(job.outputs["tables"].parent) as folder:
        write_tables(
            folder, lists, synthetic, job.params.tables, job.params.labels, job.wildcards.dataset
        )
    job.outputs["tables"].touch()
