"""Keys and score files: ours, and those of Kaldi, VoxCeleb, SdSV and NIST."""

from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from promptsv.data import tables
from promptsv.data.problems import collected, refuse
from promptsv.data.tables import SPACES, Column, Layout
from promptsv.data.trials import TrialList, parse_type, trials_from_table

_HEADINGS = {
    **dict.fromkeys(["modelid", "model-id", "model_id", "enroll", "enrol", "enrollment"], "model"),
    **dict.fromkeys(["segmentid", "evaluation-file-id", "evaluation_file_id", "test"], "utterance"),
    **dict.fromkeys(["targettype", "trial-type", "trial_type", "label", "key"], "type"),
    "llr": "score",
}
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_LABELS = ({"0", "1"}, {"-1", "1"})
_WRITTEN_ROWS = 100_000


@dataclass(frozen=True)
class Key:
    path: Path
    trials: TrialList
    sides: Column | None = None  # NIST's channel of each trial's recording


def read_key(path: Path) -> Key:
    names = ["model", "utterance"], ["type", "prompt", "group", "side"]
    layout = tables.find_header(path, *names, _HEADINGS) or _bare_key_layout(path)
    if "type" not in layout.positions:
        remedy = "Add a column `type` (or `label`, `targettype`), or give the list's key file"
        refuse(path, layout.skipped_lines, "no column says which trials are targets", remedy)
    table = tables.read_columns(path, layout)
    sides = table.columns.pop("side", None)
    return Key(path, trials_from_table(table), sides)


def _bare_key_layout(path: Path) -> Layout:
    """Kaldi's `MODEL TEST target`, with any other columns, or VoxCeleb's `1 MODEL TEST`."""
    separator, columns = tables.first_columns(path, least=3)
    labels = [[cell for cell in column if parse_type(cell) is not None] for column in columns]
    places = [0, *range(2, len(columns))] if len(columns) > 2 else []
    # A word is surely a label, while `1` may be an id.
    in_words = [at for at in places[1:] if not all(map(str.isdigit, labels[at]))]
    places = in_words or [at for at in places if 2 * len(labels[at]) > len(columns[at])]
    places = [at for at in places if all(len(labels[at]) >= len(labels[n]) for n in places)]
    if len(places) != 1:
        which = " or ".join(f"column {at + 1}" for at in places) or "none does"
        what = f"it is not clear which column says whether a trial is a target ({which})"
        remedy = "Write `MODEL UTTERANCE target`, or start with the header `model utterance type`"
        refuse(path, None, what, remedy)
    model = int(places[0] == 0)
    positions = {"model": model, "utterance": model + 1, "type": places[0]}
    return Layout(separator, 0, len(columns), positions)


def write_scores(path: Path, trials: TrialList, scores: np.ndarray) -> None:
    """`MODEL UTTERANCE SCORE` lines, with the fewest digits that give each score back exactly."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(scores))]  # `pa.array` imports pandas
    numbers = pa.Array.from_buffers(pa.from_numpy_dtype(scores.dtype), len(scores), buffers)
    blocks = (numbers.slice(at, _WRITTEN_ROWS) for at in range(0, len(scores), _WRITTEN_ROWS))
    texts = (text for block in blocks for text in block.cast(pa.string()).to_pylist())
    names = (trials.columns[name].cells() for name in ("model", "utterance"))
    with path.open("w", encoding="utf-8") as file:
        tables.write_rows(file, [*names, texts], " ")


def read_scores(path: Path, key: Key, allow_others: bool = False) -> np.ndarray:
    """One finite score for each of the key's trials, in the key's order.

    Lines are matched by (model, utterance), and a pair's score serves all its trials. Where pairs
    recur in both files, lines are matched by position. `allow_others` skips unknown pairs.
    """
    cells, lines = tables.read_cells(path, _layout(path, key.trials))
    scores, has_names = _numbers(cells["score"]), "model" in cells.column_names
    places = np.arange(len(key.trials)), np.arange(len(lines))
    wanted, given = _pair_keys(cells, key) if has_names else places
    if np.array_equal(wanted, given) and np.isfinite(scores).all():
        return scores
    row_of_trial, unknown, repeated = _matched(wanted, given)
    if repeated.any() and len(np.unique(wanted)) < len(wanted):
        for row in np.flatnonzero(wanted[: len(given)] != given[: len(wanted)])[:1]:
            remedy = "Give one line for each pair, or one for each trial in the list's order"
            refuse(path, int(lines[row]), f"expected the score of {_trial(key, row)}", remedy)
        row_of_trial, unknown, repeated = _matched(*places)
    unknown &= not (allow_others and has_names)  # without names, a longer file is another list's
    with collected() as problems:
        for faulty, fault, remedy in (
            (unknown, "is not in the trial list", "Remove it, or check the list"),
            (repeated, "has been scored already", "Keep one of its lines"),
            (~np.isfinite(scores), "has the score {score!r}", "Give a finite number"),
        ):
            for row in np.flatnonzero(faulty)[:1].tolist():
                (own,) = cells.slice(row, 1).to_pylist()
                name = f"trial {own['model']} {own['utterance']}" if has_names else _trial(key, row)
                problems.add_shared(path, lines[faulty], f"{name} {fault.format(**own)}", remedy)
        if len(unscored := np.flatnonzero(row_of_trial < 0)):
            what = f"{_trial(key, unscored[0])} has no score ({len(unscored):,} in all)"
            problems.add(path, None, what, "Score every trial of the list")
    return scores[row_of_trial]


def _matched(wanted: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first row of each trial, or -1; the rows that are no trial's; and the later rows."""
    row_of_trial = pc.index_in(wanted, pa.array(given)).fill_null(-1).to_numpy()
    spare, repeated = np.ones(len(given), bool), np.zeros(len(given), bool)
    spare[row_of_trial[row_of_trial >= 0]] = False
    repeated[spare] = np.isin(given[spare], wanted)
    return row_of_trial, spare & ~repeated, repeated


def _numbers(cells: Any) -> np.ndarray:
    """NaN where a cell is no number. Commas are decimal marks if no cell has a point."""
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\N{MINUS SIGN}", "-")
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            cells = pc.replace_substring(cells, ",", ".")
        return _numbers(pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, "nan"))


def _pair_keys(cells: Any, key: Key) -> tuple[np.ndarray, np.ndarray]:
    """A number for each trial's names and for each row's, equal where the names are."""
    wanted, given = np.zeros(len(key.trials), np.int64), np.zeros(len(cells), np.int64)
    for name, ours in (key.trials.columns | {"side": key.sides}).items():
        if ours and name in cells.column_names:
            position = {value: code for code, value in enumerate(ours.values)}
            theirs, unknown = Column.of(cells[name]), len(ours.values)
            codes = np.array([position.get(value, unknown) for value in theirs.values], np.int32)
            wanted = wanted * (unknown + 1) + ours.codes
            given = given * (unknown + 1) + codes[theirs.codes]
    return wanted, given


def _trial(key: Key, trial: int) -> str:
    if trial >= len(key.trials):
        return f"trial number {trial + 1:,}"
    model, utterance, _ = key.trials.names(trial)
    return f"trial {model} {utterance} ({key.path}, line {key.trials.line(trial)})"


def _layout(path: Path, trials: TrialList) -> Layout:
    """Without a header, the names stand side by side, and the score is the number but a label."""
    if layout := tables.find_header(path, ["model", "utterance", "score"], ["side"], _HEADINGS):
        return layout
    separator, columns = tables.first_columns(path, least=3)
    if (width := len(columns)) == 1:
        layout = tables.find_header(path, ["score"], aliases=_HEADINGS)
        return replace(layout, separator=SPACES) if layout else Layout(SPACES, 0, 1, {"score": 0})
    remedy = "Write `MODEL UTTERANCE SCORE`, or start with a header that names these columns"
    if width == 2:
        refuse(path, None, "the lines have only 2 fields", remedy)
    is_numeric = [np.isfinite(_numbers(pa.chunked_array([cells]))).any() for cells in columns]
    orders = [(a, b) for a, b in permutations(range(width), 2) if abs(a - b) == 1]
    known = [_known_pairs(trials, columns[a], columns[b]) for a, b in orders]
    first = int(is_numeric[0] and not is_numeric[2])
    model, test = orders[known.index(max(known))] if any(known) else (first, first + 1)
    others = [at for at in range(width) if at not in (model, test)]
    numeric = [at for at in others if is_numeric[at]] or others
    scores = [at for at in numeric if not any(set(columns[at]) <= pair for pair in _LABELS)]
    if len(scores := scores or numeric) > 1:
        which = " or ".join(f"{at + 1} ({columns[at][0]!r})" for at in scores)
        refuse(path, None, f"the score may be in column {which}", remedy)
    return Layout(separator, 0, width, {"model": model, "utterance": test, "score": scores[0]})


def _known_pairs(trials: TrialList, models: tuple[str, ...], tests: tuple[str, ...]) -> int:
    """How many of these pairs the list has."""
    own_models, own_tests = set(models), set(tests)
    has_model = np.array([name in own_models for name in trials.models])[trials.model]
    has_test = np.array([name in own_tests for name in trials.utterances])[trials.utterance]
    listed = {trials.names(trial)[:2] for trial in np.flatnonzero(has_model & has_test).tolist()}
    return len(listed.intersection(zip(models, tests, strict=True)))
