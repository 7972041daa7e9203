"""`report.html`: one page a dataset that needs no other file and runs no script."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.ticker import MaxNLocator

from promptsv.evaluation import TEMPLATES, tables
from promptsv.evaluation.bootstrap import (
    CONFIDENCE,
    MIN_SPEAKERS,
    Estimate,
    paired_difference,
    paired_ratio,
)
from promptsv.evaluation.det import FIRM_ERRORS, DetSettings, plan_plots, type_style
from promptsv.evaluation.style import line_style
from promptsv.evaluation.summary import ALL, ListSummary, WorstTrial
from promptsv.unscorable import REJECTING_SCORE


@dataclass(frozen=True)
class Segment:
    label: str
    start: float  # seconds
    end: float


@dataclass(frozen=True)
class AlignmentView:
    """A trial's recording, and where the units of its prompt lie."""

    trial: WorstTrial
    seconds: float
    spectrogram: bytes
    segments: Sequence[Segment]


@dataclass(frozen=True)
class Report:
    """`left_out`, `coverage` and `stages` are shown as they are."""

    dataset: str
    synthetic: bool
    lists: Sequence[ListSummary]
    det_folder: Path
    det_settings: DetSettings
    alignments: Sequence[AlignmentView]
    coverage: Sequence[tables.TextTable]
    notes: Sequence[str]  # of the dataset's check
    left_out: tables.TextTable
    stages: tables.TextTable
    config: str
    versions: Mapping[str, str]


@dataclass(frozen=True)
class Comparison:
    system: str
    type: str
    difference: Estimate
    ratio: Estimate


def render_report(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["count"] = "{:,}".format
    return environment.get_template("report.html").render(
        report=report,
        measured=[summary for summary in report.lists if summary.types and summary.systems],
        drawn=[summary for summary in report.lists if any(s.curves for s in summary.systems)],
        types=tables.nontarget_types(report.lists),
        plots=lambda summary: list(plan_plots(summary, report.det_settings)),
        picture=lambda plot: (report.det_folder / f"{plot.file_stem}.png").read_bytes(),
        comparisons=compare_with_first,
        lowest_eer=_lowest_eer,
        ticks=_ticks,
        type_style=lambda name: line_style(type_style(name)),
        format_figure=tables.format_figure,
        format_interval=tables.format_interval,
        ALL=ALL,
        CONFIDENCE=f"{CONFIDENCE:.0%}",
        FIRM_ERRORS=FIRM_ERRORS,
        MIN_SPEAKERS=MIN_SPEAKERS,
        REJECTING_SCORE=REJECTING_SCORE,
    )


def compare_with_first(summary: ListSummary) -> list[Comparison]:
    """Every other system's EER against that of the list's first system."""
    first, *others = summary.systems
    comparisons = []
    for system in others:
        for kind, curve in system.curves.items():
            eers = np.array(curve.eers), np.array(first.curves[kind].eers)
            comparisons.append(
                Comparison(system.name, kind, paired_difference(*eers), paired_ratio(*eers))
            )
    return comparisons


def _lowest_eer(summary: ListSummary, kind: str) -> float:
    return min(system.result(kind).figures["eer"].value for system in summary.systems)


def _ticks(low: float, high: float) -> list[float]:
    round_numbers = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [tick for tick in round_numbers if low <= tick <= high]
