"""Errors that are shown to users as a message, without a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class PromptsvError(Exception):
    """Something that the user can mend. The message says how."""


@dataclass(frozen=True)
class Problem:
    """One fault in a user's file."""

    file: Path | str
    line: int | None
    what: str
    remedy: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.what}. {self.remedy}."


class InputError(PromptsvError):
    """All the faults that were found in a user's files."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))
