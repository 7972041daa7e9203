"""A user's lexicon: a word and its phones on each line."""

import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from promptsv.data.lines import composed, numbered_lines
from promptsv.data.problems import collected, refuse
from promptsv.lexicon.text import listed_words

_NOT_A_WORD = re.compile(r"<.*>|\[.*\]|\+\+.*\+\+|!sil|#\d+", re.IGNORECASE)
_NOT_A_PHONE = re.compile(r"sil|sp|spn|nsn|lau|noise|oov|<.*>|\[.*\]|\+.*\+", re.IGNORECASE)
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_FRACTION = re.compile(r"\d*[.,]\d+(e[-+]?\d+)?|\d+e-\d+", re.IGNORECASE)
_COMMENT = re.compile(r"^;;;.*|(^|\s)# .*")


def read_lexicon_file(path: Path) -> list[tuple[tuple[str, ...], list[str]]]:
    """Each entry's normalised words and its phones. Entries for silence and noise are left out."""
    lines = {n: _COMMENT.sub("", line).strip() for n, line in numbered_lines(path).items()}
    separator = _separator(list(filter(None, lines.values())))
    rows = {number: _row(line, separator) for number, line in lines.items() if line}
    has_probabilities = _has_probabilities([fields for _, fields in rows.values() if fields])
    written, pronunciations = [], []
    with collected() as problems:
        for number, (word, fields) in rows.items():
            if not fields:
                remedy = "Write a word and then its phones, with spaces between them"
                problems.add(path, number, f"{word!r} has no phones", remedy)
            fields = _without_probabilities(fields, has_probabilities)
            phones = [phone for phone in fields if not _NOT_A_PHONE.fullmatch(phone)]
            if phones and not _NOT_A_WORD.fullmatch(word := _VARIANT.sub("", word)):
                written.append(word)
                pronunciations.append(phones)
    entries = [pair for pair in zip(listed_words(written), pronunciations, strict=True) if pair[0]]
    return entries or refuse(path, None, "holds no words", "Fill it, or remove it")


def _separator(lines: Collection[str]) -> str | None:
    """That which ends most of the words, if one does. A word may then hold spaces."""
    starts = [line if "\t" in line else line.split()[0] for line in lines]
    return next((s for s in "\t;," if 2 * sum(s in start for start in starts) > len(lines)), None)


def _row(line: str, separator: str | None) -> tuple[str, list[str]]:
    word, *rest = line.split(separator if separator and separator in line else None, 1)
    fields = composed("".join(rest))
    if separator in (";", ","):
        fields = fields.replace(separator, " ").strip('"')
    return word.strip(), fields.split()


def _has_probabilities(rows: list[list[str]]) -> bool:
    """Whether a 1 after a word is a probability. It may also be SAMPA's vowel, or a number."""
    firsts = {fields[0] for fields in rows}
    fractions = set(filter(_FRACTION.fullmatch, firsts))
    return firsts <= {"1", *fractions} or (any(fractions) and all("1" not in r[1:] for r in rows))


def _without_probabilities(fields: list[str], has_probabilities: bool) -> list[str]:
    """Kaldi's lexicons may give one, and those with silence probabilities four."""
    numbers = takewhile(lambda field: field == "1" or _FRACTION.fullmatch(field), fields[:-1])
    counts = [n for n, f in enumerate(numbers, 1) if f != "1" or (n == 1 and has_probabilities)]
    return fields[max(counts, default=0) :]
