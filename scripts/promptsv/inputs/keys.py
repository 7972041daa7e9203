"""Keys for `promptsv evaluate`: our trial lists, and those of Kaldi, VoxCeleb, SdSV and NIST."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from promptsv.errors import InputError, Problem
from promptsv.inputs.tables import (
    SEPARATORS,
    Column,
    Layout,
    find_header,
    read_columns,
    read_head,
    split_line,
)
from promptsv.inputs.trials import TrialList, parse_type, trials_from_table

HEADINGS = {
    **dict.fromkeys(["modelid", "model-id", "model_id"], "model"),
    **dict.fromkeys(["segmentid", "evaluation-file-id", "evaluation_file_id"], "utterance"),
    **dict.fromkeys(["targettype", "trial-type", "trial_type", "label", "key"], "type"),
    "llr": "score",
}


@dataclass(frozen=True)
class Key:
    """`sides` is NIST's channel of each trial's recording."""

    path: Path
    trials: TrialList
    sides: Column | None


def read_key(path: Path) -> Key:
    optional = ["type", "prompt", "group", "side"]
    layout = find_header(path, ["model", "utterance"], optional, HEADINGS) or _bare_layout(path)
    if "type" not in layout.positions:
        what = "no column says which trials are targets"
        remedy = "Add a column `type` (or `label`, `targettype`), or give the list's key file"
        raise InputError([Problem(path, layout.skipped_lines, what, remedy)])
    table = read_columns(path, layout)
    columns = dict(table.columns)
    sides = columns.pop("side", None)
    return Key(path, trials_from_table(replace(table, columns=columns)), sides)


def first_rows(path: Path) -> tuple[str, list[list[str]]]:
    """The separator of a file without a header, and the first rows that are not blank.

    Such a file has three or four columns, or else is taken to be separated by spaces.
    """
    head = read_head(path)
    for separator in SEPARATORS:
        rows = [row for line in head if any(row := split_line(line, separator))]
        if 2 * sum(len(row) in (3, 4) for row in rows) > len(rows):
            break
    if not rows:
        raise InputError([Problem(path, None, "the file is empty", "Check the path")])
    return separator, rows


def _bare_layout(path: Path) -> Layout:
    """Kaldi's `MODEL TEST target`, or VoxCeleb's `1 MODEL TEST`."""
    separator, rows = first_rows(path)
    rows = [row for row in rows if len(row) >= 3]
    first, last = (np.array([parse_type(row[at]) is not None for row in rows]) for at in (0, 2))
    if any(labelled and not row[2].isdigit() for labelled, row in zip(last, rows, strict=True)):
        first[:] = False  # a word is surely a label, while `1` may be an id
    if 2 * max(first.sum(), last.sum()) <= len(rows) or first.sum() == last.sum():
        what = "it is not clear which column says whether a trial is a target"
        remedy = (
            "Write `MODEL UTTERANCE target` (or `nontarget`), `1 MODEL UTTERANCE` (or `0`), "
            "or a table with the header `model utterance type`"
        )
        raise InputError([Problem(path, None, what, remedy)])
    label_first = first.sum() > last.sum()
    order = ["type", "model", "utterance"] if label_first else ["model", "utterance", "type"]
    return Layout(separator, 0, 3, {name: position for position, name in enumerate(order)})
