"""Trial lists: which model meets which utterance, under which prompt."""

import json
import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

import numpy as np

from promptsv.data.problems import collected
from promptsv.data.tables import Column, Table, read_table


class TrialType(IntEnum):
    """`TARGET` and `NONTARGET` are for trials without a prompt."""

    TARGET_CORRECT = 0
    TARGET_WRONG = 1
    IMPOSTER_CORRECT = 2
    IMPOSTER_WRONG = 3
    TARGET = 4
    NONTARGET = 5

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def should_pass(self) -> bool:
        return self in (TrialType.TARGET_CORRECT, TrialType.TARGET)


_TYPE_SPELLINGS = {
    **{kind.name.lower().replace("_", ""): kind for kind in TrialType},
    **dict(zip(("tc", "tw", "ic", "iw", "1", "0"), TrialType, strict=True)),
    **{"tgt": TrialType.TARGET, "imp": TrialType.NONTARGET, "imposter": TrialType.NONTARGET},
}
_NAMED = ("model", "utterance", "prompt", "group")
_MOST_UNKNOWN_TYPES = 10  # that are listed


@dataclass(frozen=True, eq=False)
class TrialList:
    """Trial i is `models[model[i]]` against `utterances[utterance[i]]`, and so on.

    What belongs to a column that the list does not have is None. `type` holds `TrialType`
    codes. A pair, or a whole trial, may recur. `read_trials` sorts the name tables.
    """

    models: list[str]
    utterances: list[str]
    model: np.ndarray
    utterance: np.ndarray
    prompts: list[str] | None = None
    prompt: np.ndarray | None = None
    groups: list[str] | None = None
    group: np.ndarray | None = None
    type: np.ndarray | None = None
    lines: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.model)

    @property
    def columns(self) -> dict[str, Column]:
        """Those of names that the list has."""
        every = {name: Column(getattr(self, f"{name}s"), getattr(self, name)) for name in _NAMED}
        return {name: column for name, column in every.items() if column.codes is not None}

    def line(self, trial: int) -> int:
        """The line of the list's file that holds this trial."""
        return int(trial) + 2 if self.lines is None else int(self.lines[trial])

    def first_lines(self, heading: str) -> dict[str, int]:
        column = self.columns.get(heading)
        return column.first_lines(np.asarray(self.lines)) if column else {}

    def names(self, trial: int) -> tuple[str, str, str]:
        """A trial's model, utterance and prompt, which is empty in a list without prompts."""
        prompt = "" if self.prompt is None else (self.prompts or [])[self.prompt[trial]]
        return self.models[self.model[trial]], self.utterances[self.utterance[trial]], prompt

    def should_pass(self) -> np.ndarray:
        """Whether each trial is known to be the right speaker with the right words."""
        return np.any([self.of_type(kind) for kind in TrialType if kind.should_pass], axis=0)

    def of_type(self, kind: TrialType) -> np.ndarray:
        return np.zeros(len(self), bool) if self.type is None else self.type == kind.value

    def nontarget_types(self) -> list[TrialType]:
        """The types of trial in the list that should not pass."""
        return [kind for kind in TrialType if not kind.should_pass and self.of_type(kind).any()]

    def pair_keys(self) -> np.ndarray:
        """One number a trial, equal where model and utterance are."""
        return self.model.astype(np.int64) * len(self.utterances) + self.utterance

    def save(self, path: Path) -> None:
        names = json.dumps({f"{name}s": column.values for name, column in self.columns.items()})
        arrays: Any = {name: own for name, own in vars(self).items() if isinstance(own, np.ndarray)}
        with path.open("wb") as file:
            np.savez(file, names=np.frombuffer(names.encode(), np.uint8), **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as archive:
            arrays = dict(archive)
        return cls(**json.loads(arrays.pop("names").tobytes()), **arrays)


def read_trials(path: Path) -> TrialList:
    """Read a dataset's `trials/LIST.tsv`. Raises InputError with all of its problems."""
    return trials_from_table(read_table(path, ["model", "utterance"], ["prompt", "type", "group"]))


def trials_from_table(table: Table) -> TrialList:
    fields: dict[str, Any] = {"lines": table.lines}
    with collected() as problems:
        for name, column in table.columns.items():
            if column.values[0] == "":
                lines = table.lines[column.codes == 0]
                problems.add_shared(table.path, lines, f"the {name} is missing", "Fill it in")
            if name in _NAMED:
                fields |= {f"{name}s": column.values, name: column.codes}
        if types := table.columns.get("type"):
            kinds = list(map(parse_type, types.values))
            unknown = [code for code, own in enumerate(kinds) if own is None and types.values[code]]
            for code in unknown[:_MOST_UNKNOWN_TYPES]:
                what = f"{types.values[code]!r} is not a trial type"
                remedy = f"Use one of {', '.join(map(str, TrialType))}"
                problems.add_shared(table.path, table.lines[types.codes == code], what, remedy)
            fields["type"] = np.array([kind or 0 for kind in kinds], np.int8)[types.codes]
    return TrialList(**fields)


def parse_type(text: str) -> TrialType | None:
    return _TYPE_SPELLINGS.get(re.sub(r"[-_\s]", "", text.lower()).replace("impostor", "imposter"))
