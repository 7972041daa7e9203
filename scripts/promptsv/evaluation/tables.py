"""Results as tables: tab-separated, Markdown, LaTeX and plain text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from promptsv.evaluation.bootstrap import CONFIDENCE, Estimate
from promptsv.evaluation.summary import ListSummary, Result
from promptsv.inputs.trials import TrialType

PERCENT_FIGURES = ("eer", "false_accept", "false_reject")
_WITH_INTERVAL = ("eer", "min_dcf", "act_dcf", "cllr", "false_accept", "false_reject")
_COLUMNS = (
    *("system", "list", "group", "type", "eer", "min_dcf", "targets", "nontargets"),
    *("p_target", "c_miss", "c_fa", "act_dcf", "cllr", "min_cllr"),
    *("threshold", "false_accept", "false_reject"),
    *(f"{figure}_{end}" for figure in _WITH_INTERVAL for end in ("low", "high")),
    *("rejected_targets", "rejected_nontargets", "note"),
)
_LATEX_SYMBOLS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after \\, these would start an argument
}


@dataclass(frozen=True)
class TextTable:
    """The first `labels` columns name a row; the others hold numbers."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 2


def metrics_tsv(lists: Sequence[ListSummary], synthetic: bool = False) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, restval="NA", delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for summary in lists:
        for system in summary.systems:
            for result in system.results:
                row = {"system": system.name, "list": summary.name}
                row |= {name: value for name, value in vars(result).items() if name != "figures"}
                row |= {name: f"{value:g}" for name, value in vars(summary.costs).items()}
                row["note"] = "; ".join(filter(None, [result.note, "synthetic" * synthetic]))
                numbers = {"threshold": system.threshold}
                for name, estimate in result.figures.items():
                    columns = name, f"{name}_low", f"{name}_high"
                    numbers |= zip(columns, astuple(estimate), strict=True)
                row |= {name: f"{x:.4f}" for name, x in numbers.items() if x is not None}
                writer.writerow(row)
    return text.getvalue()


def format_figure(name: str, value: float) -> str:
    return f"{value:.2f}" if name in PERCENT_FIGURES else f"{value:.3f}"


def format_interval(name: str, estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"[{format_figure(name, estimate.low)}, {format_figure(name, estimate.high)}]"


def figure_table(
    lists: Sequence[ListSummary], figure: str, caption: str, intervals: bool
) -> TextTable:
    """A row for each list and system, a column for each non-target type; all groups together."""

    def cell(result: Result) -> str:
        if result.note:
            return result.note
        estimate = result.figures[figure]
        interval = format_interval(figure, estimate) if intervals else ""
        return f"{format_figure(figure, estimate.value)} {interval}".strip()

    types = nontarget_types(lists)
    rows = [
        [summary.name, system.name]
        + [cell(system.result(kind)) if kind in summary.types else "-" for kind in types]
        for summary in lists
        if summary.types
        for system in summary.systems
    ]
    return TextTable(caption, ["list", "system", *types], rows)


def nontarget_types(lists: Sequence[ListSummary]) -> list[str]:
    return [kind for kind in map(str, TrialType) if any(kind in each.types for each in lists)]


def write_tables(folder: Path, lists: Sequence[ListSummary], synthetic: bool = False) -> None:
    """The EER and minDCF tables, as Markdown and LaTeX."""
    folder.mkdir(parents=True, exist_ok=True)
    costs = f" ({lists[0].costs})" if lists else ""
    for figure, title in [("eer", "EER in percent"), ("min_dcf", f"minDCF{costs}")]:
        caption = f"{title}{' on synthetic speech' * synthetic}, with {CONFIDENCE:.0%} intervals"
        table = figure_table(lists, figure, caption, intervals=True)
        (folder / f"{figure}.md").write_text(as_markdown(table), encoding="utf-8")
        (folder / f"{figure}.tex").write_text(as_latex(table), encoding="utf-8")


def as_text(table: TextTable) -> str:
    rows = [table.header, *table.rows]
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
    def line(cells: list[str]) -> str:
        labels = [re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", cell) for cell in cells[: table.labels]]
        return f"| {' | '.join(labels + cells[table.labels :])} |"

    rule = "|" + "---|" * table.labels + "--:|" * (len(table.header) - table.labels)
    return "\n".join([table.caption, "", line(table.header), rule, *map(line, table.rows)]) + "\n"


def as_latex(table: TextTable) -> str:
    """Needs no package."""

    def line(cells: list[str]) -> str:
        labels = [cell.translate(symbols) for cell in cells[: table.labels]]
        return " & ".join(labels + cells[table.labels :]) + r" \\"

    symbols = str.maketrans(_LATEX_SYMBOLS)
    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{table.caption.translate(symbols)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\hline", line(table.header), r"\hline", *map(line, table.rows), r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
