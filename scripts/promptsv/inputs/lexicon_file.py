"""A user's lexicon: a word and its phones on each line."""

import re
from pathlib import Path

from promptsv.errors import InputError, Problem
from promptsv.inputs.lines import numbered_lines
from promptsv.inputs.problems import capped
from promptsv.inputs.text import normalise

_NOT_A_WORD = re.compile(r"<.*>|\[.*\]|\+\+.*\+\+|!sil|#\d+", re.IGNORECASE)
_NOT_A_PHONE = re.compile(r"sil|sp|spn|nsn|lau|noise|oov|<.*>|\[.*\]|\+.*\+", re.IGNORECASE)
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_PROBABILITY = re.compile(r"\d*\.\d+(e-?\d+)?|1")


def read_lexicon_file(path: Path) -> list[tuple[tuple[str, ...], list[str]]]:
    """Each entry's normalised words and its phones. Entries for silence and noise are left out."""
    problems: list[Problem] = []
    entries = []
    for number, line in numbered_lines(path, problems):
        if line.startswith((";;;", "# ")):
            continue
        word, *fields = line.partition(" # ")[0].split()
        while len(fields) > 1 and _PROBABILITY.fullmatch(fields[0]):
            del fields[0]
        if not fields:
            remedy = "Write a word and then its phones, with spaces between them"
            problems.append(Problem(path, number, f"{word!r} has no phones", remedy))
        word = _VARIANT.sub("", word)
        phones = [phone for phone in fields if not _NOT_A_PHONE.fullmatch(phone)]
        if phones and not _NOT_A_WORD.fullmatch(word) and (words := normalise(word)):
            entries.append((words, phones))
    if not entries and not problems:
        problems.append(Problem(path, None, "holds no words", "Fill it, or remove it"))
    if problems:
        raise InputError(capped(problems))
    return entries
