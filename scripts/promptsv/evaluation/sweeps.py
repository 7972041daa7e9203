"""EER against a setting that a sweep varies, with its intervals."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.lines import Line2D

from promptsv.evaluation.plots import DetSettings, file_stem
from promptsv.evaluation.sheet import Sheet, new_sheet, pen
from promptsv.evaluation.style import LineStyle, type_style
from promptsv.evaluation.summary import ListSummary

type Sweep = Mapping[str, Any]  # `setting`, and `systems` with the value that each has


def planned_sweeps(
    lists: Sequence[ListSummary], sweeps: Mapping[str, Sweep]
) -> Iterator[tuple[str, ListSummary, str]]:
    """The file's stem, the list and the name of each sweep whose systems all have figures."""
    for summary in lists:
        measured = {system.name for system in summary.systems if system.shown()}
        for name, sweep in sweeps.items():
            if measured >= sweep["systems"].keys():
                yield file_stem(summary.name, "sweep", name), summary, name


def write_sweep_plots(
    folder: Path,
    lists: Sequence[ListSummary],
    sweeps: Mapping[str, Sweep],
    settings: DetSettings,
    heading: str = "",
) -> None:
    for stem, summary, name in planned_sweeps(lists, sweeps):
        with new_sheet(settings, sweeps[name]["setting"], "EER (%)") as sheet:
            entries = _draw(sheet, summary, sweeps[name]["systems"])
            sheet.save(folder / stem, [heading, summary.name, name], entries)


def _shown(value: object) -> str:
    return Path(value).name if isinstance(value, str) else str(value).lower()


def _draw(
    sheet: Sheet, summary: ListSummary, values: Mapping[str, Any]
) -> list[tuple[str, LineStyle]]:
    """A line for each type of trial. Returns the legend's entries."""
    axes, entries = sheet.axes, []
    is_numeric = all(type(value) in (int, float) for value in values.values())
    places = values if is_numeric else {name: place for place, name in enumerate(values)}
    if is_numeric and 0 < 8 * min(values.values()) <= max(values.values()):
        axes.set_xscale("log")
    axes.set_xticks(
        list(places.values()), [sheet.settings.label(_shown(v)) for v in values.values()]
    )
    axes.minorticks_off()
    axes.margins(x=0.08 if is_numeric else 0.3)
    for kind in summary.types:
        points = sorted(
            (places[system.name], system.shown()[kind].figures["eer"])
            for system in summary.systems
            if system.name in places and kind in system.shown()
        )
        if points:
            style, x = type_style(kind), [place for place, _ in points]
            y = [eer.value for _, eer in points]
            axes.plot(x, y, marker=style.marker, clip_on=False, **pen(style))
            for place, eer in points:
                if eer.low is not None and eer.high is not None:
                    bar: Any = {"color": style.colour, "linewidth": 0.7, "marker": "_"}
                    axes.add_line(Line2D([place, place], [eer.low, eer.high], **bar))
            entries.append((sheet.settings.label(kind), style))
    axes.autoscale()
    axes.set_ylim(0, 1.25 * axes.get_ylim()[1])  # leaves room for the legend
    return entries
