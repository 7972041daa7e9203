"""Which plots a scored list gets, and how the user wants them to look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, NamedTuple

from promptsv.data.trials import TrialType
from promptsv.errors import PromptsvError
from promptsv.evaluation.markup import file_stem
from promptsv.evaluation.summary import ALL, ListSummary, Result

type LineStyle = dict[str, Any]  # the keywords of matplotlib's `Line2D`

_COLOURS = (  # The first seven are Okabe and Ito's, which are safe for colour-blind readers.
    *("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", "#882255"),
    *("#999933", "#332288", "#888888", "#663300", "#EE3377", "#225522", "#AA4499", "#44AA99"),
)
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2))
_MARKERS = "os^DvPX<>*"


def line_style(index: int) -> LineStyle:
    """Dashes and markers tell fifty lines apart without their colours."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "dashes": _DASHES[(index + index // len(_MARKERS)) % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def type_style(name: str) -> LineStyle:
    """A trial type looks the same in every plot."""
    return line_style([str(kind) for kind in TrialType].index(name) % TrialType.TARGET)


@dataclass(frozen=True)
class DetSettings:
    """The `plots` of config.yaml, which explains them; its `labels`; and the run's sweeps."""

    comparisons: Mapping[str, Sequence[str]] = field(default_factory=dict)
    title: str | None = None
    min_percent: float | None = None
    max_percent: float | None = None
    columns: int = 1
    pale_errors: int = 0
    marks: Sequence[str] = ("eer", "min_dcf", "threshold")
    dpi: int = 200
    all: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    sweeps: Mapping[str, Any] = field(default_factory=dict)  # `setting`, and `systems` with values

    def __post_init__(self) -> None:
        ends = [0, *(end for end in (self.min_percent, self.max_percent) if end is not None), 100]
        if not all(low < high for low, high in pairwise(ends)):
            raise PromptsvError(
                "The axes of a DET plot lie between 0 and 100 percent, both excluded. "
                "Give a lowest and a highest percentage within them, in that order."
            )

    def label(self, name: str) -> str:
        return self.labels.get(name, name)


class DetPlot(NamedTuple):
    stem: str  # of its files
    subjects: list[str]  # what its lines share, besides the list
    lines: list[tuple[str, LineStyle, Result]]
    by_group: bool


def plan_plots(summary: ListSummary, settings: DetSettings) -> list[DetPlot]:
    """Lines that mean nothing are left out, and so is a plot that has no other."""
    plots, systems = [], {system.name: system for system in summary.systems}
    groups = summary.groups if settings.all and len(summary.groups) > 1 else []

    def add(name: str, subjects: list[str], results: Mapping[str, Any], by_group: bool) -> None:
        """A result that is None keeps its style unused, so the others look alike in all plots."""
        if lines := [(key, line_style(n), r) for n, (key, r) in enumerate(results.items()) if r]:
            stem = file_stem(summary.name, name, *subjects)
            plots.append(DetPlot(stem, subjects, lines, by_group))

    for name, members in [("systems", list(systems)), *settings.comparisons.items()]:
        compared = [systems[member] for member in members] if set(members) <= {*systems} else []
        for group, kind in product([ALL, *groups], summary.types):
            by_type = {s.name: s.shown(group) if settings.all else s.telling for s in compared}
            own = {member: results.get(kind) for member, results in by_type.items()}
            add(name, [kind] if group == ALL else [kind, group], own, group != ALL)
        if name == "systems" and not settings.all:  # those with errors, or else the first
            plots[:] = [plot for plot in plots if any(r.eer for *_, r in plot.lines)] or plots[:1]
    for name, system in systems.items():
        if settings.all and len(shown := system.shown()) > 1:
            add("types", [name], {str(kind): shown.get(str(kind)) for kind in TrialType}, False)
    if groups and (first := summary.systems[0]).diagnosis:
        kind = first.diagnosis["type"]
        add("groups", [first.name, kind], {g: first.shown(g).get(kind) for g in groups}, True)
    return plots


def plan_sweeps(summary: ListSummary, settings: DetSettings) -> dict[str, str]:
    """The names of the sweeps whose systems all have figures, by their files' stems."""
    measured = {system.name for system in summary.systems if system.shown()}
    names = [name for name, own in settings.sweeps.items() if measured >= own["systems"].keys()]
    return {file_stem(summary.name, "sweep", name): name for name in names}
