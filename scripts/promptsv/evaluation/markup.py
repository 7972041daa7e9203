"""Tables as plain text, Markdown and tab-separated text, pages as HTML, and names of files."""

import base64
import csv
import io
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched, groupby, product, starmap
from typing import Self


@dataclass(frozen=True)
class Cell:
    """A figure as it is printed."""

    text: str
    interval: str = ""
    best: bool = False

    def __str__(self) -> str:
        return f"{self.text} {self.interval}".strip()


@dataclass(frozen=True)
class TextTable:
    """The first `labels` columns name a row; the others hold numbers.

    `above` is a further header, in which neighbours that are equal stand once.
    """

    caption: str
    header: list[str]
    rows: Sequence[Sequence[str | Cell]]
    labels: int = 2
    above: Sequence[str] = ()

    @property
    def spans(self) -> list[tuple[str, int]]:
        return [(heading, len(list(same))) for heading, same in groupby(self.above)]

    @property
    def flat_header(self) -> list[str]:
        pairs = zip(self.above or [""] * len(self.header), self.header, strict=True)
        return [", ".join(filter(None, pair)) for pair in pairs]

    @property
    def sparse_rows(self) -> list[list[str | Cell]]:
        """Without the leading names that repeat those of the row above."""
        rows = [list(row) for row in self.rows]
        for row, above in zip(rows[1:], self.rows, strict=False):
            for position in range(self.labels - 1):
                if row[position] != above[position]:
                    break
                row[position] = ""
        return rows

    def pieces(self, most_rows: int, most_columns: int) -> Iterator[Self]:
        """Tables that fit on paper. Each repeats the columns that name a row."""
        figures = batched(range(self.labels, len(self.header)), most_columns)
        for rows, columns in product(batched(self.rows, most_rows), list(figures) or [()]):
            kept = [*range(self.labels), *columns]
            yield replace(
                self,
                header=[self.header[at] for at in kept],
                rows=[[row[at] for at in kept] for row in rows],
                above=[self.above[at] for at in kept if self.above],
            )


def file_stem(*names: str) -> str:
    """Other names give other stems. `%` would escape as well as `@`, but LaTeX cannot take it."""
    unsafe = re.compile(r"[^\w.+-]")
    return ".".join(unsafe.sub(lambda m: "@" + m[0].encode().hex("@").upper(), n) for n in names)


def score_format(scores: Iterable[float]) -> str:
    """With enough digits to tell the scores from each other, and 0.99999 from 1."""
    distinct = {near for score in scores for near in (score, round(score))}
    formats = (f"{{:#.{digits}g}}" for digits in range(4, 18))
    return next(each for each in formats if len(set(map(each.format, distinct))) == len(distinct))


def as_text(table: TextTable) -> str:
    rows = [table.flat_header, *(list(map(str, row)) for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = (f"{{:{'<' if at < table.labels else '>'}{width}}}" for at, width in enumerate(widths))
    return "\n".join([table.caption, *starmap("  ".join(cells).format, rows)]) + "\n"


def as_markdown(table: TextTable) -> str:
    def written(cell: str | Cell) -> str:
        if isinstance(cell, str):
            return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", " ".join(cell.split()))
        return f"**{cell.text}** {cell.interval}".strip() if cell.best else str(cell)

    header, *rows = (f"| {' | '.join(map(written, r))} |" for r in [table.flat_header, *table.rows])
    rule = "|" + "---|" * table.labels + "--:|" * (len(table.header) - table.labels)
    return "\n".join([written(table.caption), "", header, rule, *rows]) + "\n"


def as_tsv(header: Collection[str], rows: Iterable[Mapping[str, object]]) -> str:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def written(cell: object) -> str:
        text = "NA" if cell is None else f"{cell:.4f}" if isinstance(cell, float) else str(cell)
        return re.sub(r"^(?![-+]?\d+(\.\d+)?$)(?=[-=+@\t\r])", "'", text)

    lines = [header, *([written(row.get(name)) for name in header] for row in rows)]
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(lines)
    return text.getvalue()


def render_page(template: str, **content: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("promptsv.evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # A page is made once.
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters |= {
        "score_format": score_format,
        "count": "{:,}".format,
        "shell": shlex.join,
    }
    return environment.get_template(template).render(content)
