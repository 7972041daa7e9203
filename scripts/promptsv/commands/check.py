"""`promptsv check`: list all that is wrong with a dataset."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from promptsv import corpora
from promptsv.base.limits import MIN_BACKGROUND_SPEAKERS

LexiconOption = Annotated[
    Path | None, typer.Option(help="A lexicon to check with instead of lexicon.txt.")
]
UnitsOption = Annotated[str, typer.Option(help="The units to check for: auto, words or phones.")]


def check(
    dataset: Annotated[
        Path, typer.Argument(help="A dataset folder, or a CSV or TSV of your own recordings.")
    ],
    background: Annotated[
        list[Path] | None,
        typer.Option(help="A dataset folder whose background is used instead. Can be repeated."),
    ] = None,
    lexicon: LexiconOption = None,
    units: UnitsOption = "auto",
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Run the shell commands in wav.scp.")
    ] = False,
) -> None:
    """List all problems of a dataset, each with its file, line and remedy."""
    settings = {"backgrounds": background or None, "lexicon_file": lexicon, "units": units}
    if dataset.is_file():
        with tempfile.TemporaryDirectory() as scratch:
            corpora.import_corpus("recordings", dataset, Path(scratch), {})
            print_findings(Path(scratch), dataset, allow_commands=allow_commands, **settings)
    else:
        print_findings(dataset, None, allow_commands=allow_commands, **settings)
    print(f"{dataset} has no problems.")


def print_findings(folder: Path, table: Path | None, **settings: object) -> None:
    """Print the notes, or raise the problems; at the table's lines, if one made the dataset."""
    from promptsv.corpora.recordings_table import check_as_given

    settings |= {"threads": min(os.cpu_count() or 1, 8), "least_speakers": MIN_BACKGROUND_SPEAKERS}
    for note in check_as_given(folder, table, **settings):
        print(f"note: {note}")
