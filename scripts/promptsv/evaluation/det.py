"""DET plots on equal normal-deviate axes, from the thinned curves of summaries."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from scipy.special import ndtr, ndtri

from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.plots import DetLine, DetPlot, DetSettings, plan_plots
from promptsv.evaluation.sheet import SIDES, Sheet, new_sheet, pen
from promptsv.evaluation.style import LineStyle
from promptsv.evaluation.summary import Curve, ListSummary, Result

# In percent. Where there is no room for all, the earlier ones are taken.
_TICKS = (1, 10, 0.1, 0.01, 0.001, 40, 5, 20, 2, 0.5, 0.2, 60, 80, 90, 95, 99, 0.05, 0.02)
_LOW_ENDS, _HIGH_ENDS = (1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.001), (40, 60, 80, 95, 99)
_ALONG_A_SEGMENT = ndtr(np.linspace(-4, 4, 41))
_MARKS: dict[str, tuple[str, dict[str, Any]]] = {
    "eer": ("EER", {"zorder": 3.2}),
    "min_dcf": ("minDCF", {"markerfacecolor": "white", "zorder": 3}),
    "threshold": ("threshold", {"marker": "x", "markersize": 5.5, "zorder": 3.1}),
}


def write_det_plots(
    folder: Path, lists: Sequence[ListSummary], settings: DetSettings, heading: str = ""
) -> None:
    """Each plot as PNG and PDF. `heading` stands before every title."""
    folder.mkdir(parents=True, exist_ok=True)
    for summary in lists:
        if plots := list(plan_plots(summary, settings)):
            with new_sheet(settings, "False accepts (%)", "False rejects (%)") as sheet:
                _set_axes(sheet, *axis_range(plots, summary.costs, settings))
                for plot in plots:
                    _draw(sheet, folder, plot, summary.costs, [heading, summary.name])


def marked_points(result: Result, costs: Costs) -> dict[str, tuple[float, float]]:
    """The false-accept rate and miss rate, as fractions, of each mark that a result has."""
    assert result.curve
    rates = {name: estimate.value / 100 for name, estimate in result.figures.items()}
    miss, false_accept = np.array([result.curve.miss, result.curve.false_accept])
    cheapest = np.argmin(costs.dcf(miss, false_accept))
    points = {"eer": (rates["eer"],) * 2, "min_dcf": (false_accept[cheapest], miss[cheapest])}
    if "false_accept" in rates:
        points["threshold"] = rates["false_accept"], rates["false_reject"]
    return points


def axis_range(
    plots: Sequence[DetPlot], costs: Costs, settings: DetSettings
) -> tuple[float, float]:
    """In percent, for both axes of all of a list's plots.

    Unless it is set, it holds every EER and the other marks that are not far out, and it reaches
    0.1% if the trials do.
    """
    results = [line.result for plot in plots for line in plot.lines]
    marks = [mark for result in results for mark in marked_points(result, costs).items()]
    # A poor system's least cost is near rejecting everything, which is not worth the room.
    rates = [
        100 * rate
        for name, point in marks
        for rate in point
        if 1e-4 <= rate < (0.6 if name == "min_dcf" else 0.95)
    ]
    rates += filter(None, (result.figures["eer"].value for result in results))
    one_error = 100 / max(result.nontargets for result in results)
    least = min([*rates, max(one_error, 0.1), (settings.max_percent or 100) / 4])
    most = max([*rates, settings.min_percent or 0])
    low = next((end for end in _LOW_ENDS if end <= least), least)
    high = next((end for end in _HIGH_ENDS if end > most), 99.9)
    return settings.min_percent or low, settings.max_percent or high


def curve_points(
    curve: Curve, targets: int, nontargets: int, firm_errors: int
) -> tuple[np.ndarray, np.ndarray]:
    """False-accept and miss rates (2, points), and which rest on `firm_errors` of each kind."""
    rates = np.array([curve.false_accept, curve.miss])
    position = rates[1] - rates[0]  # rises along the curve
    start, end = -1.0, 1.0
    if firm_errors:
        start = _position_reaching(firm_errors / targets, rates[1], position)
        end = -_position_reaching(firm_errors / nontargets, rates[0, ::-1], -position[::-1])
    # Tied scores make a segment that is straight in rates, hence bent on these axes.
    between = position[:-1, None] + np.diff(position)[:, None] * _ALONG_A_SEGMENT
    is_slanted = np.diff(rates).all(axis=0) & (np.abs(np.diff(_deviate(rates))).max(axis=0) > 0.1)
    wanted = np.unique(np.r_[position, start, end, between[is_slanted].ravel()].clip(-1, 1))
    points = np.array([np.interp(wanted, position, rate) for rate in rates])
    return points, (start <= wanted) & (wanted <= end)


def _position_reaching(least: float, rising_rate: np.ndarray, position: np.ndarray) -> float:
    after = int(np.searchsorted(rising_rate, least * (1 - 1e-6)))
    if after == len(rising_rate):
        return math.inf
    segment = slice(after - 1, after + 1)
    return float(np.interp(least, rising_rate[segment], position[segment]))


def _deviate(rate: Any) -> np.ndarray:
    return ndtri(np.clip(rate, 1e-9, 1 - 1e-9))


def _set_axes(sheet: Sheet, low: float, high: float) -> None:
    ends = _deviate([low / 100, high / 100])
    inches = SIDES[sheet.settings.columns] / np.ptp(ends)
    ticks: dict[str, float] = {}
    for tick in (low, high, *_TICKS):
        text, place = f"{tick:.5g}", float(_deviate(tick / 100))
        apart = (
            abs(place - at) * inches > 0.06 + 0.026 * len(text + other)
            for other, at in ticks.items()
        )
        if low <= tick <= high and all(apart):
            ticks[text] = place
    for axis in (sheet.axes.xaxis, sheet.axes.yaxis):
        axis.set_ticks(list(ticks.values()), list(ticks))
    sheet.axes.set(xlim=ends, ylim=ends)
    sheet.axes.get_yticklabels()[0].set_verticalalignment("bottom")  # clear of the other axis's


def _draw(sheet: Sheet, folder: Path, plot: DetPlot, costs: Costs, names: list[str]) -> None:
    ends = sheet.axes.get_xlim()
    sheet.axes.add_line(Line2D(ends, ends, color="0.75", linewidth=0.4, zorder=1))
    marked = {mark for line in plot.lines for mark in _draw_line(sheet, line, costs)}
    grey: dict[str, Any] = pen(LineStyle("0.2", (), "o")) | {"marker": "o", "linewidth": 0}
    key = [
        Line2D([], [], label=text, **grey | look)
        for mark, (text, look) in _MARKS.items()
        if mark in marked
    ]
    entries = [
        (
            f"{sheet.settings.label(line.name)} (EER {line.result.figures['eer'].value:.2f}%)",
            line.style,
        )
        for line in plot.lines
    ]
    sheet.save(folder / plot.file_stem, [*names, *plot.subjects], entries, key)


def _draw_line(sheet: Sheet, line: DetLine, costs: Costs) -> list[str]:
    """Returns the marks that it drew. A rate of 0 or 1 is marked on the edge of the axes."""
    axes, result, look = sheet.axes, line.result, pen(line.style)
    assert result.curve
    points, firm = curve_points(
        result.curve, result.targets, result.nontargets, sheet.settings.pale_errors
    )
    points = _deviate(points)
    if not firm.all():
        inside_firm = firm & np.roll(firm, 1) & np.roll(firm, -1)
        axes.add_line(Line2D(*np.where(inside_firm, np.nan, points), **look, alpha=0.4))
    axes.add_line(Line2D(*points[:, firm], **look))
    marks, (low, high) = marked_points(result, costs), axes.get_xlim()
    wanted = [
        mark
        for mark, point in marks.items()
        if mark in sheet.settings.marks
        and all(rate in (0, 1) or low - 1e-6 < _deviate(rate) < high + 1e-6 for rate in point)
    ]
    for mark in wanted:
        x, y = _deviate(marks[mark]).clip(low, high)
        shaped: dict[str, Any] = look | {"marker": line.style.marker} | _MARKS[mark][1]
        axes.add_line(Line2D([x], [y], **shaped, clip_on=False))
    return wanted
