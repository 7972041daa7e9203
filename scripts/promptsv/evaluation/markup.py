"""Tables as plain text, Markdown, LaTeX and tab-separated text, and pages as HTML."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from promptsv.evaluation import TEMPLATES

if TYPE_CHECKING:
    import pandas as pd

_LATEX_SYMBOLS = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
        **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after \\, these would start an argument
    }
)
_LETTERS_IN_A_COLUMN, _LETTERS_ON_A_PAGE = 54, 112  # of 9-point text, spaces between cells included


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


def as_text(table: TextTable) -> str:
    rows = [table.flat_header, *(list(map(str, row)) for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if position < table.labels else cell.rjust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    return "\n".join([table.caption, *lines]) + "\n"


def as_markdown(table: TextTable) -> str:
    def written(cell: str | Cell) -> str:
        if isinstance(cell, str):
            return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", " ".join(cell.split()))
        return f"**{cell.text}** {cell.interval}".strip() if cell.best else str(cell)

    header, *rows = (f"| {' | '.join(map(written, r))} |" for r in [table.flat_header, *table.rows])
    rule = "|" + "---|" * table.labels + "--:|" * (len(table.header) - table.labels)
    return "\n".join([written(table.caption), "", header, rule, *rows]) + "\n"


def as_latex(table: TextTable, label: str) -> str:
    """Needs no package. A table too wide for one column of a paper spans both."""

    def written(cell: str | Cell) -> str:
        if isinstance(cell, str):
            return " ".join(cell.split()).translate(_LATEX_SYMBOLS)
        figure = rf"\textbf{{{cell.text}}}" if cell.best else cell.text
        return rf"{figure} {{\scriptsize{cell.interval}}}" if cell.interval else figure

    def line(cells: Sequence[str | Cell]) -> str:
        return " & ".join(map(written, cells)) + r" \\"

    columns = zip(table.header, *table.rows, strict=True)
    letters = sum(3 + max(len(str(cell)) for cell in column) for column in columns)
    letters = max(letters, sum(3 + len(heading) for heading, _ in table.spans))
    float_ = "table" if letters <= _LETTERS_IN_A_COLUMN else "table*"
    above = [rf"\multicolumn{{{n}}}{{c}}{{{written(heading)}}}" for heading, n in table.spans]
    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        rf"\begin{{{float_}}}",
        r"\centering",
        rf"\caption{{{written(table.caption)}}}",
        rf"\label{{tab:{label}}}",
        r"\smallskip",
        r"\small" if letters <= _LETTERS_ON_A_PAGE else r"\scriptsize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        *([" & ".join(above) + r" \\"] if above else []),
        *(line(table.header), r"\hline", *map(line, table.sparse_rows), r"\hline"),
        r"\end{tabular}",
        rf"\end{{{float_}}}",
    ]
    return "\n".join(lines) + "\n"


def as_tsv(frame: pd.DataFrame) -> str:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    formula = r"^(?![-+]?\d+(\.\d+)?$)(?=[-=+@\t\r])"
    return frame.replace(formula, "'", regex=True).to_csv(
        sep="\t", na_rep="NA", float_format="%.4f", index=False, lineterminator="\n"
    )


def render_page(template: str, **content: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["count"] = "{:,}".format
    return environment.get_template(template).render(content)
