from promptsv.pipeline.job import running
from promptsv.steps.report import write_report

with running(snakemake) as job:
    write_report(job)
