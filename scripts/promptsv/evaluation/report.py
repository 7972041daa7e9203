"""`report.html`: one page a dataset that needs no other file and runs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from matplotlib.ticker import MaxNLocator

from promptsv.evaluation.bootstrap import CONFIDENCE, MIN_SPEAKERS
from promptsv.evaluation.comparison import compare_systems
from promptsv.evaluation.det import write_det_plots
from promptsv.evaluation.headline import LOGIN, choose_headline
from promptsv.evaluation.markup import Cell, TextTable, render_page
from promptsv.evaluation.plots import DetSettings, plan_plots
from promptsv.evaluation.style import type_style
from promptsv.evaluation.summary import ALL, SUMMARIES, ListSummary
from promptsv.evaluation.tables import figure_cell, figure_table, metrics_tsv, write_tables
from promptsv.evaluation.trial_view import TrialView
from promptsv.unscorable import REJECTING_SCORE

_HEADINGS = {
    "eer": "EER %",
    "min_dcf": "minDCF",
    "false_accept": "false accepts %",
    "false_reject": "false rejects %",
    "act_dcf": "actual DCF",
    "cllr": "Cllr",
    "min_cllr": "minCllr",
}


@dataclass(frozen=True)
class Report:
    """What follows `versions` is known only to a run of the workflow."""

    dataset: str
    lists: Sequence[ListSummary]
    det_folder: Path
    det_settings: DetSettings
    config: str  # the settings or the command that reproduce the results
    versions: Mapping[str, str]
    synthetic: bool = False
    paper_tables: Mapping[str, TextTable] = field(default_factory=dict)
    sweep_plots: Sequence[str] = ()
    alignments: Sequence[TrialView] = ()
    coverage: Sequence[TextTable] = ()
    notes: Sequence[str] = ()  # of the dataset's check
    left_out: TextTable = field(default_factory=lambda: TextTable("", [], []))
    stages: TextTable | None = None


def render_report(report: Report) -> str:
    def eer_table(lists: Sequence[ListSummary], by_group: bool = False) -> TextTable:
        table = figure_table(lists, "eer", "", not by_group, report.det_settings.labels, by_group)
        if len(lists) > 1:
            return table
        rows = [row[1:] for row in table.rows]
        return replace(table, header=table.header[1:], rows=rows, labels=1, above=table.above[1:])

    return render_page(
        "report.html",
        report=report,
        headline=choose_headline(report.lists),
        measured=[summary for summary in report.lists if summary.types and summary.systems],
        drawn=[summary for summary in report.lists if any(s.shown() for s in summary.systems)],
        plots=lambda summary: list(plan_plots(summary, report.det_settings)),
        picture=lambda stem: (report.det_folder / f"{stem}.png").read_bytes(),
        eer_table=eer_table,
        metrics_table=_metrics_table,
        comparison_table=_comparison_table,
        ticks=_ticks,
        type_style=type_style,
        ALL=ALL,
        CONFIDENCE=f"{CONFIDENCE:.0%}",
        MIN_SPEAKERS=MIN_SPEAKERS,
        REJECTING_SCORE=REJECTING_SCORE,
    )


def write_results(
    out: Path, summary: ListSummary, look: DetSettings, command: str, versions: Mapping[str, str]
) -> None:
    """All that a run of the workflow makes of scores, for one list outside of it."""
    (out / SUMMARIES).mkdir(parents=True, exist_ok=True)
    summary.save(out / SUMMARIES / f"{summary.name}.json")
    (out / "metrics.tsv").write_text(metrics_tsv([summary]), encoding="utf-8")
    write_tables(out / "tables", [summary], labels=look.labels, prefix=summary.name)
    write_det_plots(out / "det", [summary], look)
    report = Report(summary.name, [summary], out / "det", look, command, versions)
    (out / "report.html").write_text(render_report(report), encoding="utf-8")


def _metrics_table(summary: ListSummary, groups: Sequence[str]) -> TextTable:
    names, rows = list(_HEADINGS), []
    if all(system.threshold is None for system in summary.systems):
        names = ["eer", "min_dcf", "min_cllr"]
    labels = ["system", "type"] if groups == [ALL] else ["system", "type", "group"]
    for system in summary.systems:
        is_llr = system.threshold is not None and system.name != LOGIN
        for result in sorted(system.results, key=lambda result: summary.types.index(result.type)):
            if result.group in groups and not result.ignores:
                figures = result.figures | dict.fromkeys([] if is_llr else ["act_dcf", "cllr"])
                rows.append(
                    [system.name, result.type, result.group][: len(labels)]
                    + [figure_cell(name, figures.get(name)) for name in names]
                    + [Cell(f"{result.targets:,}"), Cell(f"{result.nontargets:,}")]
                )
    header = [*labels, *(_HEADINGS[name] for name in names), "targets", "non-targets"]
    return TextTable("", header, rows, len(labels))


def _comparison_table(summary: ListSummary) -> TextTable:
    first, *others = summary.systems
    rows: list[list[str | Cell]] = [
        [
            system.name,
            each.type,
            figure_cell("eer", each.difference),
            figure_cell("eer", each.ratio),
            "-" if each.p_value is None else f"{each.p_value:.3f}",
        ]
        for system in others
        for each in compare_systems(system, first)
        if (each.group, each.figure) == (ALL, "eer")
    ]
    return TextTable("", ["system", "type", "difference, points", "ratio", "p"], rows)


def _ticks(low: float, high: float) -> list[float]:
    round_numbers = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [tick for tick in round_numbers if low <= tick <= high]
