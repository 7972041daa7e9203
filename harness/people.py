"""A dataset's enrollments and trials, as the verifier takes them."""

import csv
from functools import cache
from pathlib import Path

from harness.wrong_answers import RATE
from promptsv.audio.reading import read_audio
from promptsv.corpora.synthesis import synthesise
from promptsv.data.dataset import read_data_dir, read_enrollments

_DIGIT_STRINGS = ("0 1 2 3 4 5 6 7 8 9", "5 8 1 9 3 7 0 6 2 4", "9 2 7 4 0 8 3 1 6 5")


@cache
def synthetic(voice, texts=_DIGIT_STRINGS):
    """Recordings that enroll one of the synthesiser's voices."""
    return [(synthesise(text, voice), RATE) for text in texts]


class People:
    def __init__(self, dataset, trial_list="test"):
        self.utterances = {u.id: u for u in read_data_dir(dataset / "eval")}
        self.enrollments = read_enrollments(dataset)
        self.names = list(self.enrollments)
        with (dataset / f"trials/{trial_list}.tsv").open() as file:
            self.trials = list(csv.DictReader(file, dialect="excel-tab"))

    def samples(self, id_):
        return read_audio(self.utterances[id_].clip, RATE)

    def enrollment(self, name):
        """Files and their texts."""
        own = [self.utterances[id_] for id_ in self.enrollments[name]]
        return [Path(u.clip.path) for u in own], [u.text for u in own]

    def claims(self, kind=None):
        """Name, file and prompt for each trial of a type."""
        return [
            (row["model"], Path(self.utterances[row["utterance"]].clip.path), row["prompt"])
            for row in self.trials
            if kind in (None, row.get("type"))
        ]
