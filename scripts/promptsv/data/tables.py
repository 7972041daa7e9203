"""Delimited tables, read as people type them and spreadsheets save them. Cells stay strings.

Arrow is imported late, and its `to_numpy` and `array` are avoided, since they import pandas:
each takes longer than reading most tables does.
"""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from statistics import median_high
from typing import Any, Self, TextIO
from unicodedata import is_normalized

import numpy as np

from promptsv.data.lines import composed, open_text
from promptsv.data.problems import collected, refuse

MAX_ROWS, MAX_BYTES = 50_000_000, 8 * 10**9
SPACES = " "  # as a separator: any run of spaces and tabs
_SEPARATORS = ("\t", ",", ";", SPACES)
_HEAD_LINES, _HEAD_LENGTH = 50, 100_000
_BLOCK_LENGTH, _MOST_CELL_LINES = 1 << 22, 50

type Aliases = Mapping[str, str] | None  # further headings, and the columns that they mean


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. The values are sorted, so row order does not affect them."""

    values: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Any) -> Self:
        """From Arrow. Cells that differ only in outer spaces or Unicode form become one value."""
        import pyarrow as pa
        import pyarrow.compute as pc

        merged = cells.unify_dictionaries().combine_chunks()
        names = pc.utf8_trim_whitespace(merged.dictionary)
        if not is_normalized("NFC", " ".join(written := names.to_pylist())):
            names = pa.array(written := list(map(composed, written)))
        ranks = np.from_dlpack(pc.rank(names, tiebreaker="dense")).astype(np.int32) - 1
        values = np.empty(ranks.max() + 1, object)
        values[ranks] = written
        return cls(values.tolist(), ranks[np.from_dlpack(merged.indices).view(np.int32)])

    def cells(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.data)

    def first_lines(self, lines: np.ndarray) -> dict[str, int]:
        """The line on which each value first occurs, in the order of those lines."""
        first = np.full(len(self.values), lines[-1])
        np.minimum.at(first, self.codes, lines)
        return {self.values[code]: int(first[code]) for code in np.argsort(first).tolist()}


@dataclass(frozen=True)
class Table:
    """The rows of a file that are not blank, and the line on which each starts."""

    path: Path
    columns: dict[str, Column]
    lines: np.ndarray

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number and its cells by column name."""
        cells = [column.cells() for column in self.columns.values()]
        for line, *row in zip(self.lines.tolist(), *cells, strict=True):
            yield line, dict(zip(self.columns, row, strict=True))


@dataclass(frozen=True)
class Layout:
    """Where the cells of a file are."""

    separator: str
    skipped_lines: int  # the header and all above it
    width: int
    positions: dict[str, int]  # of the columns to read


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), aliases: Aliases = None
) -> Table:
    """Read the named columns (lower case) of a table with a header; others are ignored."""
    if not (layout := find_header(path, required, optional, aliases)):
        remedy = "Start the table with one, separated by tabs, commas or semicolons"
        refuse(path, None, f"no header row names the columns {', '.join(required)}", remedy)
    return read_columns(path, layout)


def find_header(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), aliases: Aliases = None
) -> Layout | None:
    """The layout given by the first line that names all required columns, if one does."""
    for separator, rows in _heads(path).items():
        for line, row in enumerate(rows, 1):
            written = [cell.casefold() for cell in row]
            others = {alias: name for alias, name in (aliases or {}).items() if name not in written}
            headings = [others.get(heading, heading) for heading in written]
            if set(required) <= set(headings):
                positions = _positions(path, line, headings, [*required, *optional])
                return Layout(separator, line, len(headings), positions)
    return None


def _positions(path: Path, line: int, headings: list[str], wanted: list[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    absent = [name for name in wanted if name not in headings]
    with collected() as problems:
        for at, name in enumerate(headings):
            if name in wanted and (first := positions.setdefault(name, at)) != at:
                what = f"two columns are named {name!r} or mean it ({first + 1} and {at + 1})"
                problems.add(path, line, what, "Remove or rename one")
            elif name not in wanted and (close := difflib.get_close_matches(name, absent, 1, 0.8)):
                remedy = f"Name it {close[0]!r} to have it read, or something unlike it"
                problems.add(path, line, f"column {name!r} looks mistyped", remedy)
    return positions


def first_columns(path: Path, least: int) -> tuple[str, list[tuple[str, ...]]]:
    """For a file without a header: its separator, and how the columns of its usual rows start.

    The separator gives the most rows `least` cells or more. If none does, it is spaces.
    """
    ways = _heads(path)
    full = {way: sum(len(row) - row.count("") >= least for row in ways[way]) for way in ways}
    separator = max(full, key=full.__getitem__) if any(full.values()) else SPACES
    if not (rows := list(filter(any, ways[separator]))):
        refuse(path, None, "the file is empty", "Check the path")
    width = median_high(map(len, rows))
    return separator, list(zip(*(row[:width] for row in rows if len(row) >= width), strict=True))


def _heads(path: Path) -> dict[str, list[list[str]]]:
    """The cells of the first lines, under each separator."""
    with open_text(path) as file:
        lines = composed(file.read(_HEAD_LENGTH)).split("\n")[:_HEAD_LINES]

    def cells(line: str, separator: str) -> list[str]:
        reader = csv.reader([_spaced(line, separator)], delimiter=separator, skipinitialspace=True)
        return [cell.strip() for cell in next(reader)]

    return {separator: [cells(line, separator) for line in lines] for separator in _SEPARATORS}


def read_columns(path: Path, layout: Layout) -> Table:
    cells, lines = read_cells(path, layout)
    return Table(path, {name: Column.of(cells[name]) for name in layout.positions}, lines)


def read_cells(path: Path, layout: Layout) -> tuple[Any, np.ndarray]:
    """An Arrow table of the rows that are not blank, and their line numbers.

    Columns are dictionary-encoded, except `score`, whose cells seldom repeat.
    """
    import pyarrow as pa
    from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

    named = {at: name for name, at in layout.positions.items()}
    names = [named.get(at, str(at)) for at in range(layout.width)]
    coded = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema({n: pa.string() if n == "score" else coded for n in layout.positions})
    options = ConvertOptions(column_types=schema, include_columns=schema.names)
    blank_row = re.compile(f'\n[ \t\xa0"{layout.separator}]*\n')

    def parsed(text: str, lines: np.ndarray) -> tuple[Any, np.ndarray]:
        """Arrow is several times faster than `csv`, but needs one whole row on each line."""
        if has_quotes := '"' in text:
            text = _without_stray_quotes(path, layout, int(lines[0]), text)
        parsing = ParseOptions(delimiter=layout.separator, quote_char=has_quotes and '"')
        reading = ReadOptions(use_threads=False, block_size=4 * len(text), column_names=names)
        if not blank_row.search("\n" + text) and not (has_quotes and ' "' in text):
            with suppress(pa.ArrowInvalid):
                table = read_csv(io.BytesIO(text.encode()), reading, parsing, options)
                if len(table) == len(lines):
                    return table, lines
        rows = _untidy_rows(path, layout, int(lines[0]), text)
        cells = {name: [row[at] for row in rows.values()] for at, name in named.items()}
        return pa.table(cells, schema), np.array(list(rows), np.int32)

    blocks = [parsed(*block) for block in _blocks(path, layout)]
    if not any(len(table) for table, _ in blocks):
        refuse(path, None, "the file has no rows", "Add some")
    tables, lines = zip(*blocks, strict=True)
    return pa.concat_tables(tables), np.concatenate(lines)


def _blocks(path: Path, layout: Layout) -> Iterator[tuple[str, np.ndarray]]:
    """Runs of whole lines, and their numbers."""
    with open_text(path) as file:
        for _ in range(layout.skipped_lines):
            file.readline()
        line = layout.skipped_lines + 1
        while text := file.read(_BLOCK_LENGTH) + file.readline():
            for _ in range(_MOST_CELL_LINES):  # the block may end inside a quoted cell
                if '"' not in text or text.count('"') % 2 == 0:
                    break
                text += file.readline()
            text += "" if text.endswith("\n") else "\n"
            lines = np.arange(line, line := line + text.count("\n"), dtype=np.int32)
            yield _spaced(text, layout.separator), lines
            if line - layout.skipped_lines - 1 > MAX_ROWS or path.stat().st_size > MAX_BYTES:
                what = f"the file has more than {MAX_ROWS:,} lines or {MAX_BYTES // 10**9} GB"
                refuse(path, None, what, "Split it into several files")


def _spaced(text: str, separator: str) -> str:
    """With single spaces between the cells, if spaces are the separator."""
    if separator != SPACES:
        return text
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _without_stray_quotes(path: Path, layout: Layout, first_line: int, text: str) -> str:
    """Quote the cells that start with a quotation mark, but are not enclosed by it.

    Between tabs, cells are seldom quoted, and so the writer meant it as text. With another
    separator, an open quotation leaves the cell's end in doubt, and is refused.
    """
    separator, end = layout.separator, f"{layout.separator}\n"
    next_row = f'(?:[^"{end}]*{separator}){{{1 if separator == "\t" else layout.width - 1}}}'
    sound_cells = f'(?:(?: *"(?:[^"\n]++|""|\n(?!{next_row}))*+" *?|(?! *")[^{end}]*)[{end}])*+'

    def mended(found: re.Match[str]) -> str:
        sound, stray = found.groups("")
        if stray.count('"') % 2 and separator != "\t":
            line = first_line + text.count("\n", 0, found.end())
            refuse(path, line, "a quotation mark does not enclose its cell", "Close or remove it")
        return sound + (stray and '"' + stray.replace('"', '""') + '"')

    return re.sub(f'({sound_cells})( *"[^{end}]*)?', mended, text)


def _untidy_rows(path: Path, layout: Layout, first_line: int, text: str) -> dict[int, list[str]]:
    """By their lines, without the blank ones, and with the short ones padded."""
    reader = csv.reader(io.StringIO(text), delimiter=layout.separator, skipinitialspace=True)
    rows, line = {}, first_line
    try:
        for row in reader:
            if "".join(row).strip():
                rows[line] = row + [""] * (layout.width - len(row))
            line = first_line + reader.line_num
    except csv.Error as error:
        refuse(path, line, f"the row cannot be read ({error})", "Shorten its cells")
    with collected() as problems:
        overlong = [line for line, row in rows.items() if "".join(row[layout.width :]).strip()]
        remedy = "Remove the extra cells, or put one that holds the separator in quotation marks"
        problems.add_shared(path, overlong, f"the row has more than {layout.width} cells", remedy)
    return rows


def write_rows(file: TextIO, columns: Iterable[Iterable[str]], separator: str) -> None:
    for block in batched(map(separator.join, zip(*columns, strict=True)), 10_000):
        print("\n".join(block), file=file)
