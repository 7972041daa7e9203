"""Import a corpus, and check a dataset."""

import logging
from pathlib import Path

from promptsv import corpora
from promptsv.base.job_files import write_json
from promptsv.corpora.recordings_table import check_as_given
from promptsv.errors import PromptsvError
from promptsv.pipeline.job import Job
from promptsv.pipeline.stamps import confirm_unchanged


def import_corpus(job: Job) -> None:
    source = job.params.source
    path = source["path"] and Path(source["path"])
    corpora.import_corpus(source["corpus"], path, job.outputs["dataset"], source["options"])


def check(job: Job) -> None:
    told = job.params.dataset
    notes = check_as_given(
        Path(told["folder"]).absolute(),
        told["table"] and Path(told["table"]),
        backgrounds=[Path(background).absolute() for background in told["backgrounds"]],
        lexicon_file=told["lexicon"] and Path(told["lexicon"]),
        units=told["units"],
        keep_stress=job.params.keep_stress,
        allow_commands=job.params.allow_commands,
        threads=job.threads,
        least_speakers=job.params.least_speakers,
    )
    confirm_unchanged(told["files"])
    if systems := ", ".join(job.params.untrainable):
        raise PromptsvError(
            f"The background of {job.wildcards['dataset']} has no transcripts to train {systems} "
            "on. Add them, or choose systems that need none, such as speaker and gmm-ubm."
        )
    for note in notes:
        logging.getLogger(__name__).warning("%s", note)
    write_json(job.outputs["notes"], {"notes": list(map(str, notes))})
