"""`promptsv explain`: why a trial was accepted or rejected."""

from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError

_OURS = "<title>Why this trial scored as it did</title>"


def explain(
    results: Annotated[Path, typer.Argument(help="A dataset's results: DIR/NAME of a run.")],
    trial_list: Annotated[str, typer.Argument(metavar="LIST", help="The name of a trial list.")],
    line: Annotated[int | None, typer.Argument(help="The trial's line in that list.")] = None,
    model: Annotated[str | None, typer.Option(help="Find the trial by its model.")] = None,
    utterance: Annotated[str | None, typer.Option(help="Find it by its test.")] = None,
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("trial.html"),
) -> None:
    """Print each system's score of one trial, and write a page with its words and its audio."""
    from promptsv.evaluation.markup import as_text
    from promptsv.steps.explaining import explanation_page, find_trial, open_list, score_table

    if out.is_file():
        with out.open("rb") as file:
            if _OURS.encode() not in file.read(1000):
                raise PromptsvError(
                    f"{out} is another file, and would be lost. Give another --out."
                )
    scored = open_list(results, trial_list)
    trial = find_trial(scored.trials, line, model, utterance)
    scores = score_table(scored, trial)
    print(as_text(scores), end="")
    out.write_text(explanation_page(scored, trial, scores), encoding="utf-8")
    typer.echo(f"Words and audio: {out}", err=True)
