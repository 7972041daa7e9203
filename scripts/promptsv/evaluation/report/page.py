"""`report.html`: one page a dataset that shows all without another file, and runs no script."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from promptsv.base.unscorable import REJECTING_SCORE
from promptsv.evaluation import bootstrap, plots, tables
from promptsv.evaluation.markup import render_page
from promptsv.evaluation.summary import ALL, IMPOSTERS, ListSummary, SystemSummary


def rankings(summary: ListSummary) -> dict[str, list[SystemSummary]]:
    """By type of trial, imposters first: the systems that can tell it from targets, best first.

    Of two equal systems, the other types decide.
    """
    systems = sorted(summary.systems, key=lambda s: sum(r.eer for r in s.results if r.figures))
    return {
        kind: sorted(able, key=lambda system: round(system.telling[kind].eer, 9))
        for kind in sorted(summary.types, key=lambda kind: kind != IMPOSTERS)
        if (able := [system for system in systems if kind in system.telling])
    }


def ranked(lists: Sequence[ListSummary]) -> Iterator[ListSummary]:
    """Those that have figures, with their systems in the order of their first ranking."""
    for summary in lists:
        for kind, best in list(rankings(summary).items())[:1]:
            yield replace(
                summary, systems=best + [s for s in summary.systems if kind not in s.telling]
            )


def caveats(lists: Sequence[ListSummary], labels: Mapping[str, str]) -> list[str]:
    """Each sentence once, after the systems that it is about, and the lists if not all."""
    places: dict[str, list[tuple[str, str]]] = {}
    for name, system in ((summary.name, system) for summary in lists for system in summary.systems):
        for sentence in filter(None, re.split(r"(?<=\.) ", system.caveat)):
            places.setdefault(sentence, []).append((system.name, name))
    about: dict[str, str] = {}
    for sentence, own in places.items():
        systems, names = ({labels.get(n, n): n for n in each} for each in zip(*own, strict=True))
        subject = ", ".join(systems) + f" on {', '.join(names)}" * (len(names) < len(lists))
        about[subject] = f"{about.get(subject, f'{subject}:')} {sentence}"
    return list(about.values())


def render_report(
    lists: Sequence[ListSummary], settings: plots.DetSettings, pictures: Path, **content: object
) -> str:
    """`pictures` holds the plots. `content` gives the `dataset`'s name, whether it is `synthetic`,
    its `tables`, the `versions` and the `config` that made it, and what only a `run` knows.
    """
    from promptsv.evaluation.sheet import round_ticks

    return render_page(
        "report.html",
        **{"synthetic": False, "run": {}} | content,
        lists=lists,
        ranked=list(ranked(lists)),
        rankings=rankings,
        caveats=caveats(lists, settings.labels),
        settings=settings,
        label=settings.label,
        plots=partial(plots.plan_plots, settings=settings),
        sweeps=[stem for summary in lists for stem in plots.plan_sweeps(summary, settings)],
        picture=lambda stem: (pictures / f"{stem}.png").read_bytes(),
        eer_table=partial(tables.figure_table, figure="eer", labels=settings.labels),
        figure_cell=tables.figure_cell,
        ticks=round_ticks,
        type_style=plots.type_style,
        bootstrap=bootstrap,
        ALL=ALL,
        REJECTING_SCORE=REJECTING_SCORE,
    )
