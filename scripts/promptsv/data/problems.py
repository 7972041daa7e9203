"""Gathering the problems of users' files, so that they are reported at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from promptsv.errors import InputError, Problem, PromptsvError

_MOST_OF_A_KIND = 10


class Problems(list[Problem]):
    def add(self, file: Path, line: int | None, what: str, remedy: str) -> None:
        self.append(Problem(file, line, what, remedy))

    def add_shared(self, file: Path, lines: Any, what: str, remedy: str) -> None:
        """One problem for a fault that any number of lines share, if there are any."""
        if (more := len(lines) - 1) >= 0:
            others = f" (also on {more:,} more line{'s' * (more > 1)})" if more else ""
            self.add(file, int(np.min(lines)), what + others, remedy)

    @contextmanager
    def gathering(self, file: Path) -> Iterator[None]:
        """An error ends the block and becomes problems, of this file if it names none."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)
        except PromptsvError as error:
            what, _, remedy = str(error).rstrip(".").partition(". ")
            self.add(file, None, what, remedy)


def refuse(file: Path, line: int | None, what: str, remedy: str) -> NoReturn:
    """For a fault after which nothing more of the file can be judged."""
    raise InputError([Problem(file, line, what, remedy)]) from None


@contextmanager
def collected(into: list[Problem] | None = None) -> Iterator[Problems]:
    """What the block adds is raised at its end, unless the caller gives a list to take it."""
    yield (found := Problems())
    if into is not None:
        into += found
    elif found:
        raise InputError(capped(found))


def capped(problems: Iterable[Problem]) -> list[Problem]:
    """The first few problems of each kind, and the number of the rest. A kind shares its remedy."""
    kinds: dict[tuple[Path | str, str], list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        kinds.setdefault((problem.file, problem.remedy), []).append(problem)
    shown = []
    for (file, remedy), kind in kinds.items():
        shown += kind[:_MOST_OF_A_KIND]
        if rest := len(kind[_MOST_OF_A_KIND:]):
            shown.append(Problem(file, None, f"and {rest:,} more like these", remedy))
    return shown


def firsts(problems: Iterable[Problem]) -> list[Problem]:
    """Each fault once, at its first line."""
    found: dict[str, Problem] = {}
    return [problem for problem in problems if found.setdefault(problem.what, problem) is problem]
