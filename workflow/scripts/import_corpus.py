from pathlib import Path

from promptsv.corpora import import_corpus
from promptsv.pipeline.job import running

with running(snakemake) as job:
    source = job.params.source
    path = source["path"] and Path(source["path"])
    import_corpus(source["corpus"], path, job.outputs["dataset"], source["options"])
