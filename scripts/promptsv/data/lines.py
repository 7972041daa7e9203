"""Kaldi-style lists: one entry a line, an id first."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from promptsv.data.problems import Problems, refuse

type Entries = dict[str, tuple[int, str]]  # each id's line, and what follows the id there


def composed(name: str) -> str:
    """One form for names that look alike: macOS writes an accent as a character of its own."""
    return unicodedata.normalize("NFC", name)


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            yield file
    except UnicodeDecodeError:
        with open_text(path, "replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
        refuse(path, line, "this is not UTF-8 text", "Save the file as UTF-8")
    except OSError as error:
        what = f"cannot be read ({error.strerror})"
        refuse(path, None, what, "Create the file, or correct the path")


def numbered_lines(path: Path, errors: str = "strict") -> dict[int, str]:
    """Those that are not blank, stripped. Files joined by `cat` keep their byte-order marks."""
    with open_text(path, errors) as file:
        lines = (line.lstrip("\ufeff").strip() for line in file)
        return {number: line for number, line in enumerate(lines, 1) if line}


def read_entries(path: Path, problems: Problems, optional: bool = False) -> Entries:
    """In the file's order. A repeated id is a problem."""
    entries: Entries = {}
    with problems.gathering(path):
        for line, text in numbered_lines(path).items() if not optional or path.exists() else ():
            written, *rest = text.split(maxsplit=1)
            first, _ = entries.setdefault(key := composed(written), (line, "".join(rest)))
            if first != line:
                what = f"the id {key!r} is also on line {first}"
                problems.add(path, line, what, "Give each id one line")
    return entries
