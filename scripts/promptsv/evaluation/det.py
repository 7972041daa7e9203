"""DET plots on equal normal-deviate axes, and EER against a swept setting, from summaries."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from promptsv.evaluation.metrics import Costs, normal_deviate
from promptsv.evaluation.plots import DetPlot, DetSettings, plan_plots, plan_sweeps, type_style
from promptsv.evaluation.sheet import Entries, Sheet, drawing, round_ticks
from promptsv.evaluation.summary import ListSummary, Result
from promptsv.evaluation.tables import format_figure

# In percent. Where there is no room for all, the earlier ones are taken.
_TICKS = (1, 10, 0.1, 0.01, 0.001, 40, 5, 20, 2, 0.5, 0.2, 60, 80, 90, 95, 99, 0.05, 0.02)
_LOW_ENDS, _HIGH_ENDS = (1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.001), (40, 60, 80, 95, 99)
_ALONG_A_SEGMENT = 1 / (1 + np.exp(np.linspace(10, -10, 61)))
_MARKS: dict[str, tuple[str, dict[str, Any]]] = {
    "eer": ("EER", {"zorder": 3.2}),
    "min_dcf": ("minDCF", {"markerfacecolor": "white", "zorder": 3}),
    "threshold": ("threshold", {"marker": "x", "markersize": 5.5, "zorder": 3.1}),
}
_SHORT_LEGEND = 4  # A longer one says only once that its figures are EERs.
_APART = 0.14  # of a sweep's step, between the types of trial, so that their bars do not overprint


def write_det_plots(
    folder: Path, lists: Sequence[ListSummary], settings: DetSettings, heading: str = ""
) -> None:
    """Each plot as PNG and PDF, those of sweeps too. `heading` stands before every title."""
    folder.mkdir(parents=True, exist_ok=True)
    planned = [(summary, plan_plots(summary, settings)) for summary in lists]
    names = [heading, *(summary.name for summary in lists), *settings.labels]
    for plot in (plot for _, plots in planned for plot in plots):
        names += [*plot.subjects, *(name for name, _, _ in plot.lines)]
    with drawing("".join(map(settings.label, names)) + f"{settings.title}{settings.sweeps}"):
        for summary, plots in planned:
            for plot in plots:
                sheet, ends = Sheet(settings), _axis_range(plots, summary.costs, settings)
                entries = _draw_det(sheet, plot, summary.costs, *ends)
                sheet.save(folder / plot.stem, [heading, summary.name, *plot.subjects], *entries)
            for stem, name in plan_sweeps(summary, settings).items():
                legend = _draw_sweep(sheet := Sheet(settings), summary, **settings.sweeps[name])
                sheet.save(folder / stem, [heading, summary.name, name], legend)


def _marked_points(result: Result, costs: Costs) -> dict[str, tuple[float, float]]:
    """The false-accept rate and miss rate, in percent, of each mark that a result has."""
    (false_accept, miss), figures = np.array(result.curve), result.figures
    at = np.argmin(costs.dcf(miss, false_accept))
    points = {"eer": (result.eer, result.eer), "min_dcf": (100 * false_accept[at], 100 * miss[at])}
    if "false_accept" in figures:
        points["threshold"] = figures["false_accept"].value, figures["false_reject"].value
    return points


def _axis_range(plots: list[DetPlot], costs: Costs, settings: DetSettings) -> tuple[float, float]:
    """In percent, for both axes of all of a list's plots.

    Unless it is set, it holds every EER and the other marks that are not far out, and it reaches
    0.1% if the trials do.
    """
    results = [result for plot in plots for _, _, result in plot.lines]
    rates = [result.eer for result in results if result.eer]
    for result in results:
        for mark, point in _marked_points(result, costs).items():
            # A poor system's least cost is near rejecting everything, which is not worth the room.
            rates += [rate for rate in point if 0.01 <= rate < (60 if mark == "min_dcf" else 95)]
    one_error = 100 / max(result.nontargets for result in results)
    least = min([*rates, max(one_error, 0.1), (settings.max_percent or 100) / 4])
    low = next((end for end in _LOW_ENDS if end <= least), least)
    high = next((end for end in _HIGH_ENDS if end > max([*rates, settings.min_percent or 0])), 99.9)
    return settings.min_percent or low, settings.max_percent or high


def curve_points(curve: ArrayLike) -> np.ndarray:
    """Tied scores make a segment that is straight in rates, hence bent on these axes."""
    rates = np.array(curve)
    position = rates[1] - rates[0]  # rises along the curve
    is_long = np.abs(np.diff(normal_deviate(rates))).max(axis=0) > 0.1
    between = position[:-1, None] + np.diff(position)[:, None] * _ALONG_A_SEGMENT
    wanted = np.union1d(position, between[is_long & np.diff(rates).all(axis=0)])
    return np.array([np.interp(wanted, position, rate) for rate in rates])


def _draw_det(
    sheet: Sheet, plot: DetPlot, costs: Costs, low: float, high: float
) -> tuple[Entries, Entries]:
    """Returns the legend, and the key to the marks. A rate of 0 or 100% is marked on the edge."""
    settings, side = sheet.settings, sheet.side
    start, end = normal_deviate([low / 100, high / 100])

    def inches(percent: ArrayLike) -> np.ndarray:
        return side * (normal_deviate(np.divide(percent, 100)) - start) / (end - start)

    ticks: list[tuple[str, float]] = []
    for tick in (low, high, *_TICKS):
        text, place = f"{tick:.5g}", float(inches(tick))
        apart = (abs(place - at) > 0.06 + 0.026 * len(text + other) for other, at in ticks)
        if low <= tick <= high and all(apart):
            ticks.append((text, place))
    sheet.axes("False accepts (%)", ticks, "False rejects (%)", ticks)
    sheet.line([0, side], [0, side], color="0.75", linewidth=0.4, zorder=1)
    legend, marked = [], set()
    for name, style, result in plot.lines:
        marks = []
        for mark, point in _marked_points(result, costs).items():
            fits = (rate in (0, 100) or low - 1e-6 < rate < high + 1e-6 for rate in point)
            if mark in settings.marks and any(point) and all(fits):
                sheet.line(*inches(point).clip(0, side)[:, None], **style | _MARKS[mark][1])
                marks.append(mark)
        marked.update(marks)
        if not result.eer:
            no_curve = {"linewidth": 0, "dashes": (), "marker": "x" if marks else ""}
            legend.append((f"{settings.label(name)} (no\N{NBSP}errors)", style | no_curve))
            continue
        (x, y), plain = inches(100 * curve_points(result.curve)), style | {"marker": ""}
        # The curve is firm to the right of so many false accepts, and above so many misses.
        firm = 100 * (settings.pale_errors - 0.5) / np.array([result.nontargets, result.targets])
        if settings.pale_errors:
            sheet.line(x, y, (0, 0), **plain, alpha=0.4)
        sheet.line(x, y, inches(firm).clip(0, side), **plain)
        is_said = len(plot.lines) > _SHORT_LEGEND and any("(EER " in text for text, _ in legend)
        figure = "EER " * (not is_said) + format_figure("eer", result.eer)
        legend.append((f"{settings.label(name)} ({figure}%)", style))
    grey = {"color": "0.2", "marker": "o"}
    return legend, [(text, grey | look) for mark, (text, look) in _MARKS.items() if mark in marked]


def _draw_sweep(
    sheet: Sheet, summary: ListSummary, setting: str, systems: Mapping[str, Any]
) -> Entries:
    """A line for each type of trial. The systems' values of the setting stand at equal steps."""
    label, swept = sheet.settings.label, [own for own in summary.systems if own.name in systems]
    if all(type(value) in (int, float) for value in systems.values()):
        swept.sort(key=lambda system: systems[system.name])
    values = (systems[system.name] for system in swept)
    texts = [label(Path(v).name if isinstance(v, str) else str(v).lower()) for v in values]
    eers = [{kind: r.figures["eer"] for kind, r in system.telling.items()} for system in swept]
    kinds = [kind for kind in summary.types if any(kind in own for own in eers)]
    # The top leaves room for the legend.
    ticks = round_ticks(0, 1.25 * max(e.high or e.value for own in eers for e in own.values()) or 1)
    step, scale = sheet.side / len(swept), sheet.side / ticks[-1]
    x_ticks = [(text, step * (number + 0.5)) for number, text in enumerate(texts)]
    sheet.axes(setting, x_ticks, "EER (%)", [(f"{tick:g}", scale * tick) for tick in ticks])
    for number, kind in enumerate(kinds):
        shift, style = 0.5 + _APART * (number - (len(kinds) - 1) / 2), type_style(kind)
        points = {step * (at + shift): own[kind] for at, own in enumerate(eers) if kind in own}
        sheet.line(list(points), [scale * eer.value for eer in points.values()], **style)
        for x, eer in points.items():
            if eer.low is not None and eer.high is not None:
                bar = [scale * eer.low, scale * eer.high]
                sheet.line([x, x], bar, marker="_", color=style["color"], linewidth=0.7)
    return [(label(kind), type_style(kind)) for kind in kinds]
