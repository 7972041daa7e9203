"""Reading the table of a user's own recordings."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os.path import isfile  # which, unlike Path's, never raises
from pathlib import Path
from typing import Any

from promptsv.audio.clip import AudioError, Clip
from promptsv.audio.reading import duration
from promptsv.data.check import check_dataset
from promptsv.data.dataset import GENDERS, Utterance, audio_path
from promptsv.data.problems import collected, refuse
from promptsv.data.spreadsheets import changed_cells, loosely
from promptsv.data.tables import Table, read_table
from promptsv.errors import InputError, Problem

_ALIASES = {
    **dict.fromkeys(("file", "filename", "file_name", "path", "wav", "audio_path"), "audio"),
    **dict.fromkeys(("speaker_id", "speaker id", "spk", "spk_id", "client_id"), "speaker"),
    **dict.fromkeys(("transcript", "transcription", "sentence", "prompt", "phrase"), "text"),
    "words": "text",
    "sex": "gender",
    "session_id": "session",
}


@dataclass(frozen=True)
class Recording(Utterance):
    """Its line numbers are the table's."""

    session: str = ""  # where none are given, each recording is its own
    seconds: float = 0  # if it was timed


@dataclass(frozen=True)
class Recordings:
    utterances: list[Recording]  # sorted by id
    genders: dict[str, str]  # by speaker


def read_listing(path: Path) -> Table:
    if path.is_dir():
        refuse(path, None, "this is a folder", "Give the CSV or TSV file that lists the recordings")
    return read_table(path, ["audio", "speaker"], ["text", "gender", "session"], _ALIASES)


def read_recordings(path: Path, timed: bool = False) -> Recordings:
    table = read_listing(path)
    filled = [n for n, c in table.columns.items() if n in ("text", "session") and any(c.values)]
    with collected() as problems:
        for name in ("speaker", *filled):
            first_lines = table.columns[name].first_lines(table.lines)
            problems += changed_cells(path, first_lines, are_texts=name == "text")
        return recordings_of(path, table.rows(), filled, timed, problems)


def recordings_of(
    path: Path,
    rows: Iterable[tuple[int, dict[str, str]]],
    needed: Sequence[str],
    timed: bool,
    problems: list[Problem],
) -> Recordings:
    """Those without a fault. An id is the audio cell or a name, with underscores for spaces."""
    read, root = Recordings([], {}), str(path.absolute().parent)
    lines: dict[object, int] = {}  # of each id and each file
    spellings: dict[str, str] = {}
    for line, row in rows:
        missing = (name for name in ("audio", "speaker", *needed) if not row.get(name))
        faults = [(f"the {name} is missing", "Fill it in") for name in missing]
        name, speaker = ("_".join(row[column].split()) for column in ("audio", "speaker"))
        file, seconds = _audio_file(row["audio"], root), 0.0
        first = min(lines.setdefault(name, line), lines.setdefault(file, line))
        if name and first != line:
            faults.append((f"{row['audio']} is also on line {first}", "List each recording once"))
        if name and not isfile(file):  # noqa: PTH113
            faults.append((f"{file} does not exist", "Give a path from the table's folder"))
        elif name and timed:
            try:
                seconds = duration(Clip(str(file)))
            except AudioError as error:
                faults.append((error.what, error.remedy))
        if (spelling := spellings.setdefault(loosely(speaker), speaker)) != speaker:
            what = f"the speaker {speaker!r} is written {spelling!r} elsewhere"
            faults.append((what, "Spell each speaker one way, and different people differently"))
        if (gender := GENDERS.get(row.get("gender", "").lower())) is None:
            faults.append((f"the gender {row['gender']!r} is unknown", "Write m, f or nothing"))
        elif gender and read.genders.setdefault(speaker, gender) != gender:
            faults.append((f"{speaker!r} has another gender on an earlier line", "Correct one"))
        problems += [Problem(path, line, *fault) for fault in faults]
        if not faults:
            text, session = row.get("text") or None, loosely(row.get("session", "")) or name
            read.utterances.append(
                Recording(name, Clip(str(file)), speaker, text, line, line, session, seconds)
            )
    read.utterances.sort(key=lambda utterance: utterance.id)
    return read


def _audio_file(cell: str, root: str) -> Path:
    """Common Voice keeps its audio in clips/, and Windows parts folders with backslashes."""
    forward = cell.replace("\\", "/")
    places = (Path(audio_path(written, root)) for written in (cell, forward, f"clips/{cell}"))
    return next(filter(isfile, places), None) or Path(audio_path(cell, root))


def check_as_given(dataset: Path, table: Path | None, **settings: Any) -> list[Problem]:
    """As `check_dataset`. If a table made the dataset, each finding points back at the table."""
    if not table:
        return check_dataset(dataset, **settings)
    try:
        return _traced(check_dataset(dataset, **settings), dataset, table)
    except InputError as error:
        raise InputError(_traced(error.problems, dataset, table)) from None


def _traced(findings: list[Problem], dataset: Path, table: Path) -> list[Problem]:
    utterances = read_recordings(table).utterances if findings else []
    by_id = {u.id: u.clip_line for u in utterances}
    by_text = {u.text: u.clip_line for u in reversed(utterances)}
    lines_of = cache(lambda file: file.read_text(encoding="utf-8").split("\n"))
    traced = []
    for finding in findings:
        file = Path(finding.file)
        if file == dataset / "lexicon.txt":
            finding = replace(finding, file=table.with_name(file.name))
        elif file.is_relative_to(dataset):
            entry = lines_of(file)[finding.line - 1] if finding.line else ""
            if file.parent.name == "trials" and entry:
                _, test, prompt, *_ = next(csv.reader([entry], delimiter="\t"))
                is_of_prompt = finding.what.startswith(("the word", "the text", "'"))
                line = by_text.get(prompt) if is_of_prompt else by_id.get(test)
            else:
                line = by_id.get(entry.partition(" ")[0])
            what = finding.what.replace(str(dataset / "background"), "the background")
            finding = replace(finding, file=table, line=line, what=what)
        traced.append(finding)
    return list(dict.fromkeys(traced))
