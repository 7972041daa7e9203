"""`promptsv import`: turn a corpus into a dataset folder."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from promptsv import corpora
from promptsv.errors import PromptsvError


def import_corpus(
    corpus: Annotated[str, typer.Argument(help=f"One of {', '.join(corpora.CORPORA)}.")],
    out: Annotated[Path, typer.Option(help="The dataset folder to create.")],
    source: Annotated[
        Path | None, typer.Argument(help="Your copy. Without it, a public corpus is downloaded.")
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="An option of the corpus. Can be repeated."),
    ] = None,
) -> None:
    """Turn a corpus, or a table of your own recordings, into a dataset folder."""
    options = {}
    for setting in option or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise PromptsvError(f"The option {setting!r} has no value. Write KEY=VALUE.")
        options[key.strip()] = value.strip()
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise PromptsvError(f"{out} exists and is not an empty folder. Choose another --out.")
    try:
        corpora.import_corpus(corpus, source, out, options)
    except BaseException:
        shutil.rmtree(out, ignore_errors=True)  # half a dataset could pass for a whole one
        raise
    print(f"Wrote the dataset {out}.")
