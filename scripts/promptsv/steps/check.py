"""The first step: find all that is wrong with a dataset."""

import logging
from pathlib import Path

from promptsv.corpora.recordings_table import checked_as_table
from promptsv.errors import Problem
from promptsv.inputs.check import check_dataset
from promptsv.steps.job import Job, write_json


def check(job: Job) -> None:
    dataset, lexicon = job.settings["dataset"], job.settings["lexicon"]

    def check_folder(folder: Path) -> list[Problem]:
        return check_dataset(
            folder,
            [Path(background) for background in job.settings["background"]["folders"]],
            lexicon["file"] and Path(lexicon["file"]),
            lexicon["units"],
            lexicon["keep_stress"],
            dataset["allow_commands"],
            job.threads,
        )

    folder, table = Path(dataset["folder"]), dataset["table"]
    notes = checked_as_table(check_folder, folder, Path(table)) if table else check_folder(folder)
    for note in notes:
        logging.getLogger(__name__).warning("%s", note)
    write_json(job.outputs["check"], {"notes": list(map(str, notes))})
