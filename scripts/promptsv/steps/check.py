"""The first step: find all that is wrong with a dataset."""

import logging
from pathlib import Path

from promptsv.inputs.check import check_dataset
from promptsv.steps.job import Job, write_json


def check(job: Job) -> None:
    dataset, lexicon = job.settings["dataset"], job.settings["lexicon"]
    notes = check_dataset(
        Path(dataset["folder"]),
        [Path(folder) for folder in job.settings["background"]["folders"]],
        lexicon["file"] and Path(lexicon["file"]),
        lexicon["units"],
        lexicon["keep_stress"],
        dataset["allow_commands"],
        job.threads,
    )
    for note in notes:
        logging.getLogger(__name__).warning("%s", note)
    write_json(job.outputs["check"], {"notes": list(map(str, notes))})
