"""Cells that a spreadsheet took for a number, a date or a formula, and saved as something else."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from promptsv.data.problems import Problems

_ROUNDED = r"\d(?:[.,]\d+)?e\+\d+|#(?:name\?|value!|ref!|num!|div/0!)"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NOT_SAID = rf"\d{{4,}}\.0+|\d\d?[/.]\d\d?[/.](?:19|20)\d\d|\d\d?-{_MONTH}|{_MONTH}-\d\d"
_LEAST_CODE_DIGITS = 4  # a tenth of such codes start with 0


def loosely(name: str) -> str:
    """What a name has in common with the ways in which a slip or a spreadsheet may write it."""
    name = unicodedata.normalize("NFKC", name).casefold().rstrip(".,")
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", name)


def changed_cells(path: Path, lines: Mapping[str, int], are_texts: bool) -> Problems:
    """From the first line of each of a column's values. A date may be a name, but is no text."""
    changed = re.compile(f"{_ROUNDED}|{_NOT_SAID}" if are_texts else _ROUNDED, re.IGNORECASE)
    problems, remedy = Problems(), "Format the column as text, and enter it again"
    for cell in filter(changed.fullmatch, lines):
        what = f"a spreadsheet seems to have made {cell!r} of what was typed"
        problems.add(path, lines[cell], what, remedy)
    if are_texts and all(text.isdecimal() and text[0] != "0" for text in lines):
        digits = max(map(len, lines), default=0)
        shorter = [text for text in lines if len(text) < digits]
        cause = "is shorter than the other numbers, as if a spreadsheet had dropped a leading 0"
        remedy += "; if it is right, put spaces between its digits"
        if digits >= _LEAST_CODE_DIGITS and 3 * len(shorter) <= len(lines):
            for text in shorter:
                problems.add(path, lines[text], f"{text!r} {cause}", remedy)
    return problems
