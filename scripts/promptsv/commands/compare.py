"""`promptsv compare`: whether one system is better than another."""

from dataclasses import astuple
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError

_COLUMNS = ("list", "group", "type", "figure", "first", "second", "difference", "low", "high", "p")


def compare(
    results: Annotated[
        Path, typer.Argument(help="A dataset's results, or the --out of `promptsv evaluate`.")
    ],
    first: Annotated[str, typer.Argument(help="A system.")],
    second: Annotated[str, typer.Argument(help="The system to compare it with.")],
) -> None:
    """Print two systems' differences in EER and minDCF, with paired intervals and p-values."""
    from promptsv.evaluation.bootstrap import Estimate, paired_p_value
    from promptsv.evaluation.markup import as_tsv
    from promptsv.evaluation.summary import SUMMARIES, ListSummary

    lists, rows = list(map(ListSummary.load, sorted((results / SUMMARIES).glob("*.json")))), []
    if not lists:
        raise PromptsvError(f"{results} holds no metrics. Give the folder of a report.html.")
    names = dict.fromkeys(system.name for summary in lists for system in summary.systems)
    for name in {first, second} - names.keys():
        raise PromptsvError(f"{results} has no system {name!r}. Use one of {', '.join(names)}.")
    for summary in lists:
        results_of = {system.name: system.results for system in summary.systems}
        pairs = zip(results_of.get(first, []), results_of.get(second, []), strict=False)
        for (one, other), figure in product(pairs, ("eer", "min_dcf")):
            if not (one.note or other.note):
                a, b = one.draws[figure], other.draws[figure]
                row = summary.name, one.group, one.type, figure, a[0], b[0]
                rows.append((*row, *astuple(Estimate.of(a - b)), paired_p_value(a, b)))
    if not rows:
        raise PromptsvError(f"No list and trial type has figures of both {first} and {second}.")
    print(as_tsv(_COLUMNS, (dict(zip(_COLUMNS, row, strict=True)) for row in rows)), end="")
    for reason in dict.fromkeys(filter(None, (summary.why_no_intervals for summary in lists))):
        typer.echo(reason, err=True)
