"""`promptsv explain`: why a trial was accepted or rejected."""

from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError

_OURS = b"<title>Why this trial scored as it did</title>"


def explain(
    results: Annotated[Path, typer.Argument(help="A dataset's results: DIR/NAME of a run.")],
    trial_list: Annotated[str, typer.Argument(metavar="LIST", help="The name of a trial list.")],
    line: Annotated[int | None, typer.Argument(help="The trial's line in that list.")] = None,
    model: Annotated[str | None, typer.Option(help="Find the trial by its model.")] = None,
    utterance: Annotated[str | None, typer.Option(help="Find it by its test.")] = None,
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("trial.html"),
) -> None:
    """Print each system's score of one trial, and write a page with its words and its audio."""
    from promptsv.steps.explaining import explain_trial

    if out.is_file():
        with out.open("rb") as file:
            if _OURS not in file.read(1000):
                raise PromptsvError(f"{out} is another file, and would be lost. Use another --out.")
    out.write_text(explain_trial(results, trial_list, line, model, utterance), encoding="utf-8")
    typer.echo(f"Words and audio: {out}", err=True)
