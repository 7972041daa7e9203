"""Turn a corpus into a dataset folder."""

from pathlib import Path

from promptsv.corpora import import_corpus
from promptsv.steps.job import Job


def import_dataset(job: Job) -> None:
    source = job.settings["source"]
    path = source["path"] and Path(source["path"])
    import_corpus(source["corpus"], path, job.outputs["corpus"], source["options"])
