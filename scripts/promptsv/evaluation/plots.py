"""Which plots a scored list gets, and how the user wants them to look."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from promptsv.errors import PromptsvError
from promptsv.evaluation.style import LineStyle, line_style, type_style
from promptsv.evaluation.summary import ALL, ListSummary, Result

MOST_PLOTTED_GROUPS = 12


@dataclass(frozen=True)
class DetSettings:
    """The `plots` of config.yaml, which explains them, and its `labels`."""

    comparisons: Mapping[str, Sequence[str]] = field(default_factory=dict)
    title: str | None = None
    min_percent: float | None = None
    max_percent: float | None = None
    columns: int = 1
    pale_errors: int = 0
    marks: Sequence[str] = ("eer", "min_dcf", "threshold")
    dpi: int = 200
    labels: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ends = [0, *(end for end in (self.min_percent, self.max_percent) if end is not None), 100]
        if not all(low < high for low, high in pairwise(ends)):
            raise PromptsvError(
                "The axes of a DET plot lie between 0 and 100 percent, both excluded. "
                "Give a lowest and a highest percentage within them, in that order."
            )

    def label(self, name: str) -> str:
        return self.labels.get(name, name)


@dataclass(frozen=True)
class DetLine:
    name: str
    style: LineStyle
    result: Result


@dataclass(frozen=True)
class DetPlot:
    """`subjects` are what all its lines share; `compares` is "systems", "types" or "groups"."""

    file_stem: str
    compares: str
    group: str
    subjects: list[str]
    lines: list[DetLine]


def file_stem(*names: str) -> str:
    """Other names give other stems. `%` would escape as well as `@`, but LaTeX cannot take it."""

    def escaped(match: re.Match[str]) -> str:
        return "".join(f"@{byte:02X}" for byte in match[0].encode())

    return ".".join(re.sub(r"[^\w.+-]", escaped, name) for name in names)


def plan_plots(summary: ListSummary, settings: DetSettings) -> Iterator[DetPlot]:
    """Lines that mean nothing are left out, and so is a plot that has no other."""
    systems = {system.name: system for system in summary.systems}
    groups = summary.groups if 1 < len(summary.groups) <= MOST_PLOTTED_GROUPS else []

    def plot(name: str, compares: str, subject: str, group: str, lines: list[DetLine]) -> DetPlot:
        subjects = [subject] if group == ALL else [subject, group]
        return DetPlot(file_stem(summary.name, name, *subjects), compares, group, subjects, lines)

    for name, members in [("systems", list(systems)), *settings.comparisons.items()]:
        for group in [ALL, *groups] if set(members) <= set(systems) else []:
            for kind in summary.types:
                lines = [
                    DetLine(member, line_style(index), result)
                    for index, member in enumerate(members)
                    if (result := systems[member].shown(group).get(kind))
                ]
                if lines:
                    yield plot(name, "systems", kind, group, lines)
    for name, system in systems.items():
        if len(shown := system.shown()) > 1:
            lines = [DetLine(kind, type_style(kind), result) for kind, result in shown.items()]
            yield plot("types", "types", name, ALL, lines)
    if groups and (first := summary.systems[0]).diagnosis:
        subjects = [first.name, first.diagnosis.type]
        lines = [
            DetLine(group, line_style(index), result)
            for index, group in enumerate(groups)
            if (result := first.shown(group).get(first.diagnosis.type))
        ]
        if lines:
            yield DetPlot(
                file_stem(summary.name, "groups", *subjects), "groups", ALL, subjects, lines
            )
