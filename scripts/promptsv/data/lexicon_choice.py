"""A dataset's lexicon: that of its own file, of a language, or of its whole words."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from promptsv.data.lines import composed, numbered_lines
from promptsv.data.problems import collected, refuse
from promptsv.errors import InputError, PromptsvError
from promptsv.lexicon import english, mandarin
from promptsv.lexicon.lexicon import LANGUAGES, Lexicon, compound, distinct
from promptsv.lexicon.text import DIGIT_NAMES, UNKNOWN_MARK, is_chinese, listed_words
from promptsv.lexicon.units import are_tonal

UNITS = ("auto", "words", "phones")
_SMALL_VOCABULARY = 50
_EXAMPLES_A_WORD = 10
_LANGUAGE_SHARE = 0.8
_NOT_A_WORD = re.compile(r"<.*>|\[.*\]|\+\+.*\+\+|!sil|#\d+", re.IGNORECASE)
_NOT_A_PHONE = re.compile(r"sil|sp|spn|nsn|lau|noise|oov|<.*>|\[.*\]|\+.*\+", re.IGNORECASE)
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_FRACTION = re.compile(r"\d*[.,]\d+(e[-+]?\d+)?|\d+e-\d+", re.IGNORECASE)
_COMMENT = re.compile(r"^;;;.*|(^|\s)# .*")


def choose_lexicon(
    lexicon_file: Path | None,
    background_texts: Iterable[str],
    units: str = "auto",
    keep_stress: bool = False,
) -> Lexicon:
    """The file's phones; without a file, whole words or the phones of the background's language."""
    if units not in UNITS:
        raise PromptsvError(f"The units {units!r} are unknown. Choose from {', '.join(UNITS)}.")
    if lexicon_file is not None and units != "words":
        return _from_file(lexicon_file, keep_stress)
    texts = Counter(background_texts)
    counts = _whole_word_counts(texts)
    if not counts:
        raise PromptsvError("The background has no transcripts. Write them in background/text.")
    if units == "phones" or (units == "auto" and len(counts) > _SMALL_VOCABULARY):
        for language, knows in (("mandarin", is_chinese), ("english", english.listed)):
            if _mostly(knows, counts):
                return _from_language(language, counts, texts, keep_stress)
        if units == "phones" or min(counts.values()) < _EXAMPLES_A_WORD:
            raise PromptsvError(
                f"The background's {len(counts):,} different words are neither English nor Chinese"
                ". Supply lexicon.txt, with a word and its phones on each line, or set "
                "`units: words` if every word is said many times."
            )
    return Lexicon("words", tuple(sorted(counts)), {word: [word] for word in counts})


def surely_phones(lexicon_file: Path | None, background_texts: Iterable[str], units: str) -> bool:
    """Whether `choose_lexicon` gives phones, as far as can be told without reading a dictionary."""
    if lexicon_file is not None or units != "auto":
        return units != "words"
    counts = _whole_word_counts(Counter(background_texts))
    return len(counts) > _SMALL_VOCABULARY and min(counts.values()) < _EXAMPLES_A_WORD


def has_tones(lexicon_file: Path | None, background_texts: Collection[str], units: str) -> bool:
    """Whether `choose_lexicon` gives phones with tones, without reading a dictionary."""
    if lexicon_file is not None and units != "words":
        with suppress(InputError):  # the check reports it
            rows = (re.split(r'[\s,;"]+', line) for line in numbered_lines(lexicon_file).values())
            return are_tonal({phone for row in rows for phone in row[1:]})
        return False
    if units == "words" or all(map(str.isascii, background_texts)):
        return False
    counts = _whole_word_counts(Counter(background_texts))
    return (units == "phones" or len(counts) > _SMALL_VOCABULARY) and _mostly(is_chinese, counts)


def _mostly(knows: Callable[[str], object], counts: Counter[str]) -> bool:
    return sum(n for word, n in counts.items() if knows(word)) >= _LANGUAGE_SHARE * counts.total()


def _whole_word_counts(texts: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for tokens, times in zip(listed_words(texts), texts.values(), strict=True):
        for token in tokens:
            for word in [DIGIT_NAMES[int(d)] for d in token] if token.isdecimal() else [token]:
                counts[word] += times
    del counts[UNKNOWN_MARK]
    return counts


def _from_language(
    language: str, counts: Counter[str], texts: Iterable[str], keep_stress: bool
) -> Lexicon:
    drops_stress = language == "english" and not keep_stress
    phones = distinct([[phone] for phone in LANGUAGES[language].phones()], drops_stress)
    draft = Lexicon(language, tuple(sorted(phones)), dict.fromkeys(counts, ()), drops_stress)
    if language == "mandarin":
        draft = replace(draft, longest_entry=mandarin.LONGEST_WORD)
    words = {word for text in texts for word in draft.words(text)} | {*filter(is_chinese, counts)}
    return replace(draft, entries={w: ways for w in sorted(words) if (ways := draft.derived(w))})


def _from_file(path: Path, keep_stress: bool) -> Lexicon:
    listed = _read_file(path)
    inventory = {phone for _, phones in listed for phone in phones}
    drops_stress = not keep_stress and english.has_stress_marks(inventory)
    ways: dict[str, list[list[str]]] = {}
    for words, phones in listed:
        ways.setdefault(compound(words), []).append(phones)
    used = tuple(sorted(distinct([[phone] for phone in inventory], drops_stress)))
    entries = {word: distinct(sorted(ways[word]), drops_stress) for word in sorted(ways)}
    return Lexicon("file", used, entries, drops_stress, max(len(words) for words, _ in listed))


def _read_file(path: Path) -> list[tuple[tuple[str, ...], list[str]]]:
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
