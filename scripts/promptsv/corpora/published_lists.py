"""The enrollment (.trn) and trial (.ndx) files that RSR2015 and RedDots publish."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Literal

import numpy as np

from promptsv.corpora.locating import find_file, stem_of
from promptsv.corpora.protocol import GROUP_OF_GENDER
from promptsv.corpora.writing import trials_path, write_data_dir, write_enrollments
from promptsv.data.dataset import Utterance
from promptsv.data.lines import read_entries
from promptsv.data.problems import Problems, collected
from promptsv.data.tables import Column, Layout, read_columns, write_rows
from promptsv.data.trials import TrialType

_FLAGS = ("tc", "tw", "ic", "iw")  # in the order of TrialType
_RESTORE = "Restore it, or put an empty file in its place to have it counted as unusable"


@dataclass(frozen=True)
class ListOptions:
    """In the patterns of the files' names, {gender} is m or f."""

    gender: Literal["both", "male", "female"] = "both"
    enrollment_files: str = ""
    trial_files: str = ""


@dataclass(frozen=True)
class PublishedLists:
    """Without `prompt_of_model`, the first field of each trial is its prompt."""

    folder: Path
    usual_names: Sequence[str]  # of the enrollments and of the trials
    utterances: Mapping[str, Utterance]
    prompt_of_model: Callable[[str], str | None] | None

    def write(self, out: Path, name: str, options: ListOptions) -> None:
        """Write eval/, enrollments and one trial list, with the genders as its groups."""
        models, tests = {}, set()
        with collected() as problems, trials_path(out, name).open("w", encoding="utf-8") as file:
            file.write("model\tutterance\tprompt\ttype\tgroup\n")
            for group in (g for g in GROUP_OF_GENDER.values() if options.gender in (g, "both")):
                path = self._find("enrollment_files", self.usual_names[0], options, group)
                for model, (line, files) in read_entries(path, problems).items():
                    models[model] = list(map(stem_of, files.replace(",", " ").split()))
                    for absent in sorted(set(models[model]).difference(self.utterances)):
                        problems.add(path, line, f"the recording {absent} is absent", _RESTORE)
                path = self._find("trial_files", self.usual_names[1], options, group)
                columns = list(self._trials(path, models, problems))
                groups = repeat(group, len(columns[0].codes))
                write_rows(file, [*(column.cells() for column in columns), groups], "\t")
                tests.update(columns[1].values)
        # What a test says is not written down, so that it cannot reach a score.
        used = [replace(self.utterances[u], text=None) for u in tests]
        used += [self.utterances[u] for ids in models.values() for u in ids]
        write_data_dir(out / "eval", used, speaker_genders(used))
        write_enrollments(out, models)

    def _find(self, option: str, usual: str, options: ListOptions, group: str) -> Path:
        pattern = (getattr(options, option) or usual).replace("{gender}", group[0])
        return find_file(self.folder, f"**/{pattern}", f"Name the file with the option {option}")

    def _trials(self, path: Path, models: Container[str], problems: Problems) -> Iterator[Column]:
        """The models, the tests, the prompts and the types."""
        fields = [*([] if self.prompt_of_model else ["prompt"]), "model", "test", *_FLAGS]
        positions = {name: at for at, name in enumerate(fields)}
        table = read_columns(path, Layout(",", 0, len(fields), positions))

        def mapped(field: str, read: Callable[[str], str | None], what: str, remedy: str) -> Column:
            """Cells that are read as nothing are a problem."""
            column = table.columns[field]
            values = [" ".join((read(value) or "").split()) for value in column.values]
            if len(rows := np.flatnonzero(np.array([not value for value in values])[column.codes])):
                what = what.format(column.values[column.codes[rows[0]]])
                problems.add_shared(path, table.lines[rows], what, remedy)
            return Column(values, column.codes)

        def model_of(cell: str) -> str | None:
            """A model that is enrolled without a sentence goes by its speaker's name alone."""
            return next((name for name in (cell, cell.partition("_")[0]) if name in models), None)

        def test_of(cell: str) -> str | None:
            return stem_of(cell) if stem_of(cell) in self.utterances else None

        yield mapped("model", model_of, "the model {} is not enrolled", "Use lists that match")
        yield mapped("test", test_of, "the recording {} is absent", _RESTORE)
        remedy = "Add it to the corpus's list of sentences under infos/"
        yield mapped(fields[0], self.prompt_of_model or str, "the prompt of {} is unknown", remedy)
        flags = (table.columns[flag] for flag in _FLAGS)
        is_set = np.array([np.isin(flag.values, ["Y", "y"])[flag.codes] for flag in flags])
        what, remedy = "the last four fields do not hold one Y", "Restore the published file"
        problems.add_shared(path, table.lines[is_set.sum(0, np.int8) != 1], what, remedy)
        yield Column(list(map(str, TrialType)), is_set.argmax(0))


def speaker_genders(utterances: Iterable[Utterance]) -> dict[str, str]:
    """In both corpora a speaker's id starts with m or f."""
    return {u.speaker: u.speaker[0] for u in utterances if u.speaker}
