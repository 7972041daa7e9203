"""metrics.tsv, and the tables that show one figure of it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from promptsv.data.trials import TrialType
from promptsv.evaluation.bootstrap import CONFIDENCE, Estimate
from promptsv.evaluation.latex import as_latex
from promptsv.evaluation.markup import Cell, TextTable, as_markdown, as_tsv, file_stem
from promptsv.evaluation.summary import ALL, ListSummary

type Labels = Mapping[str, str]
type _Entry = dict[str, Any]  # a `cell`, and the `list`, `group`, `system` and `type` that it is of

_PERCENT_FIGURES = ("eer", "false_accept", "false_reject")
_WITH_INTERVAL = ("eer", "min_dcf", "act_dcf", "cllr", "false_accept", "false_reject")
_COLUMNS = (
    *("system", "list", "group", "type", "eer", "min_dcf", "targets", "nontargets"),
    *("p_target", "c_miss", "c_fa", "act_dcf", "cllr", "min_cllr"),
    *("threshold", "false_accept", "false_reject"),
    *(f"{figure}_{end}" for figure in _WITH_INTERVAL for end in ("low", "high")),
    *("rejected_targets", "rejected_nontargets", "note", "caveat"),
)
_NOTHING = Cell("-")


def metrics_tsv(lists: Sequence[ListSummary], synthetic: bool = False) -> str:
    """A row for each list, system, group and type."""
    rows = []
    for summary, system in [(each, system) for each in lists for system in each.systems]:
        shared = {"system": system.name, "list": summary.name, "caveat": system.caveat}
        shared |= {name: f"{value:g}" for name, value in vars(summary.costs).items()}
        if system.threshold is not None:  # in full, since scores may differ only far down
            shared["threshold"] = np.format_float_positional(system.threshold, min_digits=4)
        for result in system.results:
            note = "; ".join(filter(None, [result.note, "synthetic" * synthetic]))
            rows.append(row := shared | vars(result) | {"note": note})
            for name, figure in result.figures.items():
                row |= {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}
    return as_tsv(_COLUMNS, rows)


def format_figure(name: str, value: float) -> str:
    """A figure too small for the usual decimals is not shown as zero."""
    text = f"{value:z.2f}" if name in _PERCENT_FIGURES else f"{value:z.3f}"
    return f"{value:.1g}" if float(text) == 0 and abs(value) > 1e-9 else text


def figure_cell(name: str, estimate: Estimate | None) -> Cell:
    """A ratio to zero is left out, and so is an interval that reaches one."""
    if estimate is None or math.isinf(estimate.value):
        return _NOTHING
    ends = [end for end in (estimate.low, estimate.high) if end is not None and not math.isinf(end)]
    interval = f"[{', '.join(format_figure(name, end) for end in ends)}]" if len(ends) == 2 else ""
    return Cell(format_figure(name, estimate.value), interval)


def _entries(lists: Sequence[ListSummary], figure: str, intervals: bool) -> Iterator[_Entry]:
    """Of the systems on the same trials, the lowest figure is the best."""
    for summary in lists:
        telling = [system.telling for system in summary.systems]
        for results in zip(*(system.results for system in summary.systems), strict=True):
            place = {"list": summary.name, "group": results[0].group, "type": results[0].type}
            cells = [
                figure_cell(figure, result.figures.get(figure) if result.type in types else None)
                for result, types in zip(results, telling, strict=True)
            ]
            printed = sorted({cell.text for cell in cells if cell != _NOTHING}, key=float)
            for system, result, cell in zip(summary.systems, results, cells, strict=True):
                is_best = len(printed) > 1 and cell.text == printed[0]
                shown = Cell(cell.text, cell.interval * intervals, is_best)
                yield dict(place, system=system.name, cell=shown if result.figures else result.note)


def _pivoted(
    entries: list[_Entry], rows: Sequence[str], columns: Sequence[str], caption: str, labels: Labels
) -> TextTable:
    """Rows and columns are in the order of the entries."""

    def labelled(names: Sequence[str]) -> list[str]:
        return [labels.get(name, name) for name in names]

    cells = {(tuple(e[n] for n in rows), tuple(e[n] for n in columns)): e["cell"] for e in entries}
    down, across = (dict.fromkeys(place[side] for place in cells) for side in (0, 1))
    body = [[*labelled(row), *(cells.get((row, own), _NOTHING) for own in across)] for row in down]
    header = labelled([*rows, *(names[-1] for names in across)])
    above = [""] * len(rows) + labelled([names[0] for names in across])
    return TextTable(caption, header, body, len(rows), above if len(columns) > 1 else ())


def figure_table(
    lists: Sequence[ListSummary],
    figure: str,
    caption: str,
    intervals: bool,
    labels: Labels,
    rows: Sequence[str] = ("list", "system"),
) -> TextTable:
    """A column for each non-target type, unless it would be blank or a copy of another."""
    telling = {kind for summary in lists for system in summary.systems for kind in system.telling}
    entries = list(_entries(lists, figure, intervals))
    entries = [e for e in entries if (e["group"] != ALL) == ("group" in rows)]
    entries = [e for e in entries if e["type"] in telling or isinstance(e["cell"], str)]
    return _pivoted(entries, rows, ["type"], caption, labels)


def _by_group(entries: list[_Entry], columns: list[str], caption: str, labels: Labels) -> TextTable:
    """In the papers' shape: a row for each group, or for a whole list that has none."""
    grouped = {entry["list"] for entry in entries if entry["group"] != ALL}
    entries = [e for e in entries if e["group"] != ALL or e["list"] not in grouped]
    rows = ["list", "group"] if len({entry["list"] for entry in entries}) > 1 else ["group"]
    return _pivoted(entries, rows, columns, caption, labels)


def _trial_counts(lists: Sequence[ListSummary]) -> Iterator[_Entry]:
    for summary in lists:
        for result in summary.systems[0].results if summary.systems else []:
            place = {"list": summary.name, "group": result.group}
            yield dict(place, type=summary.target_type, cell=f"{result.targets:,}")
            yield dict(place, type=result.type, cell=f"{result.nontargets:,}")


def result_tables(
    lists: Sequence[ListSummary], labels: Labels, synthetic: bool, wanted: Mapping[str, Any]
) -> dict[str, TextTable]:
    """Those of every run, and those of the config's `tables` whose systems have all run."""
    tables, speech = {}, " on synthetic speech" * synthetic
    titles = {"eer": f"EER in percent{speech}", "min_dcf": f"minDCF ({lists[0].costs}){speech}"}
    for figure, title in titles.items():
        tables[figure] = table = figure_table(lists, figure, title, True, labels)
        if any(isinstance(cell, Cell) and cell.interval for row in table.rows for cell in row):
            tables[figure] = replace(table, caption=f"{title}, with {CONFIDENCE:.0%} intervals")
        if any(summary.groups for summary in lists):
            caption, rows = f"{title}, by group", ("list", "group", "system")
            tables[f"{figure}-by-group"] = figure_table(lists, figure, caption, False, labels, rows)
    tables["trials"] = _by_group(list(_trial_counts(lists)), ["type"], "Numbers of trials", labels)
    for name, paper in wanted.items():
        systems, types = paper["systems"], paper.get("types", list(map(str, TrialType)))
        figure = paper.get("figure", "eer")
        own = [replace(s, systems=[x for x in s.systems if x.name in systems]) for s in lists]
        found = list(_entries([s for s in own if len(s.systems) == len(systems)], figure, False))
        order = product(systems, types)
        if entries := [e for column in order for e in found if column == (e["system"], e["type"])]:
            columns = ["system"] * (len(systems) > 1) + ["type"] * (len(types) > 1) or ["type"]
            only = [labels.get(names[0], names[0]) for names in (systems, types) if len(names) == 1]
            caption, own_labels = ", ".join([titles[figure], *only]), paper.get("labels", {})
            tables[name] = _by_group(entries, columns, caption, {**labels, **own_labels})
    return tables


def write_tables(folder: Path, tables: Mapping[str, TextTable], dataset: str) -> None:
    """As Markdown and LaTeX, whose labels name the dataset."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        (folder / f"{name}.md").write_text(as_markdown(table), encoding="utf-8")
        (folder / f"{name}.tex").write_text(as_latex(table, file_stem(dataset, name)), "utf-8")
