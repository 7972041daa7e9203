"""`promptsv compare`: whether one system is better than another."""

from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError


def compare(
    results: Annotated[
        Path, typer.Argument(help="A dataset's results, or the --out of `promptsv evaluate`.")
    ],
    first: Annotated[str, typer.Argument(help="A system.")],
    second: Annotated[str, typer.Argument(help="The system to compare it with.")],
) -> None:
    """Print two systems' differences in EER and minDCF, with paired intervals and p-values."""
    import pandas as pd

    from promptsv.evaluation.bootstrap import MIN_SPEAKERS
    from promptsv.evaluation.comparison import compare_systems
    from promptsv.evaluation.markup import as_tsv
    from promptsv.evaluation.summary import load_summaries

    lists, rows = load_summaries(results), []
    names = dict.fromkeys(system.name for summary in lists for system in summary.systems)
    for name in {first, second} - names.keys():
        raise PromptsvError(f"{results} has no system {name!r}. Use one of {', '.join(names)}.")
    for summary in lists:
        systems = {system.name: system for system in summary.systems}
        if {first, second} <= systems.keys():
            rows += [
                {"list": summary.name, "group": each.group, "type": each.type}
                | {"figure": each.figure, "first": each.first, "second": each.second}
                | {"difference": each.difference.value, "low": each.difference.low}
                | {"high": each.difference.high, "p": each.p_value}
                for each in compare_systems(systems[first], systems[second])
            ]
    if not rows:
        raise PromptsvError(
            f"There is no list and trial type on which both {first} and {second} have figures."
        )
    print(as_tsv(pd.DataFrame(rows)), end="")
    if any(row["p"] is None for row in rows):
        typer.echo(f"Fewer than {MIN_SPEAKERS} speakers give no interval and no p-value.", err=True)
