"""DET plots on normal-deviate axes, from the thinned curves of summaries."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import ndtri

from promptsv.evaluation.style import RC, line_style
from promptsv.evaluation.summary import Curve, ListSummary, SystemSummary
from promptsv.inputs.trials import TrialType

FIRM_ERRORS = 10  # a curve is pale where it rests on fewer errors
_TICKS = (0.001, 0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80)
_LINE_LENGTH = 48
_WIDTH, _AXES, _LEFT, _TOP, _BELOW, _LEGEND_ROW = 4.4, 3.6, 0.65, 0.5, 0.5, 0.19  # inches


@dataclass(frozen=True)
class DetSettings:
    """`comparisons` names further sets of systems that get a plot of their own."""

    comparisons: Mapping[str, Sequence[str]]
    max_percent: float = 60
    dpi: int = 150


@dataclass(frozen=True)
class DetLine:
    label: str
    style: int
    curve: Curve
    targets: int
    nontargets: int


@dataclass(frozen=True)
class DetPlot:
    """`system` is set where a plot compares the trial types of one system."""

    file_stem: str
    title: str
    lines: list[DetLine]
    system: str | None = None


def plan_plots(summary: ListSummary, settings: DetSettings) -> Iterator[DetPlot]:
    """Systems for each trial type, the comparisons whose systems all ran, types for each system."""

    def line(system: SystemSummary, kind: str, label: str, style: int) -> DetLine:
        result = system.result(kind)
        return DetLine(label, style, system.curves[kind], result.targets, result.nontargets)

    def stem(*parts: str) -> str:
        return ".".join(re.sub(r"[^\w.+-]", "_", part) for part in (summary.name, *parts))

    systems = {system.name: system for system in summary.systems if system.curves}
    kinds = list(next(iter(systems.values())).curves) if systems else []
    for comparison, names in [("systems", list(systems)), *settings.comparisons.items()]:
        if set(names) <= set(systems):
            for kind in kinds:
                lines = [line(systems[name], kind, name, i) for i, name in enumerate(names)]
                yield DetPlot(stem(comparison, kind), f"{summary.name}, {kind} trials", lines)
    if len(kinds) > 1:
        for name, system in systems.items():
            lines = [line(system, kind, kind, type_style(kind)) for kind in kinds]
            yield DetPlot(stem("types", name), f"{summary.name}, {name}", lines, name)


def type_style(name: str) -> int:
    """A trial type looks the same in every plot."""
    return [str(kind) for kind in TrialType].index(name) % TrialType.TARGET


def write_det_plots(
    folder: Path, lists: Sequence[ListSummary], settings: DetSettings, heading: str = ""
) -> None:
    """Each plot as PNG and PDF. `heading` stands before every title."""
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(RC):
        for summary in lists:
            figure = Figure()
            axes = _det_axes(figure, summary, settings.max_percent)  # costly, so plots share them
            for plot in plan_plots(summary, settings):
                _draw_plot(figure, axes, plot, heading)
                figure.savefig(folder / f"{plot.file_stem}.png", dpi=settings.dpi)
                figure.savefig(folder / f"{plot.file_stem}.pdf", metadata={"CreationDate": None})


def supported_points(line: DetLine) -> tuple[np.ndarray, np.ndarray]:
    """The curve as far as it rests on an error of each kind, and whether each point is firm.

    The curve is (2, points): false-accept rates and miss rates.
    """
    rates = np.array([line.curve.false_accept, line.curve.miss])
    position = rates[1] - rates[0]  # rises along the curve

    def span(errors: int) -> tuple[float, float]:
        return (
            _position_reaching(errors / line.targets, rates[1], position),
            -_position_reaching(errors / line.nontargets, rates[0, ::-1], -position[::-1]),
        )

    (start, end), (firm_start, firm_end) = span(1), span(FIRM_ERRORS)
    if start > end:
        return np.empty((2, 0)), np.empty(0, bool)
    # Tied scores make a segment that is straight in rates, hence bent on these axes.
    wanted = np.r_[position, firm_start, firm_end, np.linspace(start, end, 60)]
    wanted = np.unique(wanted.clip(start, end))
    points = np.array([np.interp(wanted, position, rate) for rate in rates])
    return points, (firm_start <= wanted) & (wanted <= firm_end)


def _position_reaching(least: float, rising_rate: np.ndarray, position: np.ndarray) -> float:
    after = int(np.searchsorted(rising_rate, least * (1 - 1e-6)))
    if after == len(rising_rate):
        return math.inf
    segment = slice(after - 1, after + 1)
    return float(np.interp(least, rising_rate[segment], position[segment]))


def _deviate(rate: np.ndarray | float) -> np.ndarray:
    return ndtri(np.clip(rate, 1e-9, 1 - 1e-9))


def _det_axes(figure: Figure, summary: ListSummary, max_percent: float) -> Axes:
    """Each axis reaches down to the rate of about one error."""
    results = [result for system in summary.systems for result in system.results]
    axes = figure.add_axes((0, 0, 1, 1))
    for axis, limits, label, counts in [
        (axes.xaxis, "xlim", "False accepts (%)", [r.nontargets for r in results]),
        (axes.yaxis, "ylim", "False rejects (%)", [r.targets for r in results]),
    ]:
        one_error = 100 / max([1, *counts])
        lowest = min(_TICKS[:4], key=lambda tick: abs(math.log(1.5 * tick / one_error)))
        ticks = [tick for tick in _TICKS if lowest <= tick <= max_percent]
        axis.set_ticks(_deviate(np.array(ticks) / 100), [f"{tick:g}" for tick in ticks])
        axis.set_label_text(label)
        axes.set(**{limits: (_deviate(lowest / 100) - 0.1, _deviate(max_percent / 100))})
    axes.xaxis.set_label_coords(0.5, -0.075)
    axes.yaxis.set_label_coords(-0.115, 0.5)
    axes.tick_params(length=0)
    axes.grid(color="0.88", linewidth=0.5)
    return axes


def _draw_plot(figure: Figure, axes: Axes, plot: DetPlot, heading: str) -> None:
    """Replace what the axes show. The legend goes below them, where it hides no curve."""
    for old in list(axes.lines):
        old.remove()
    axes.plot(axes.get_xlim(), axes.get_xlim(), color="0.7", linewidth=0.5)
    handles = [_draw_line(axes, line) for line in plot.lines]
    labels = [
        textwrap.fill(f"{line.label} (EER {line.curve.eers[0]:.2f}%)", _LINE_LENGTH)
        for line in plot.lines
    ]
    axes.legend(
        handles,
        labels,
        loc="upper left",
        bbox_to_anchor=(0, -_BELOW / _AXES),
        borderaxespad=0,
        borderpad=0,
    )
    title = f"{heading}: {plot.title}" if heading else plot.title
    if len(title) > _LINE_LENGTH:
        title = "\n".join(
            textwrap.fill(text, _LINE_LENGTH) for text in (heading, plot.title) if text
        )
    axes.set_title(title, y=1)
    bottom = _BELOW + _LEGEND_ROW * sum(label.count("\n") + 1 for label in labels) + 0.05
    height = bottom + _AXES + _TOP + _LEGEND_ROW * (title.count("\n") - 1)
    figure.set_size_inches(_WIDTH, height)
    axes.set_position((_LEFT / _WIDTH, bottom / height, _AXES / _WIDTH, _AXES / height))


def _draw_line(axes: Axes, line: DetLine) -> Line2D:
    """Returns the line's entry in the legend."""
    style = line_style(line.style)
    pen: dict[str, Any] = {"color": style.colour, "dashes": style.dashes, "linewidth": 1.3}
    mark: dict[str, Any] = {"marker": style.marker, "markersize": 5.5, "markeredgecolor": "white"}
    points, firm = supported_points(line)
    points = _deviate(points)
    inside_firm = firm & np.roll(firm, 1) & np.roll(firm, -1)
    axes.add_line(Line2D(*np.where(inside_firm, np.nan, points), **pen, alpha=0.4))
    axes.add_line(Line2D(*points[:, firm], **pen))
    eer = [float(_deviate(line.curve.eers[0] / 100))]
    axes.add_line(Line2D(eer, eer, **pen, **mark, markeredgewidth=0.5, zorder=3))
    return Line2D([], [], **pen, **mark, markeredgewidth=0.5)
