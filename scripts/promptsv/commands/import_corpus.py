"""`promptsv import`: turn a corpus into a dataset folder."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from promptsv import corpora
from promptsv.commands.check import LexiconOption, UnitsOption, print_findings
from promptsv.errors import PromptsvError

CorpusOptions = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="An option of the importer. Can be repeated."),
]


def split_options(settings: list[str] | None) -> dict[str, str]:
    options = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise PromptsvError(f"The option {setting!r} has no value. Write KEY=VALUE.")
        options[key.strip()] = value.strip()
    return options


def import_corpus(
    corpus: Annotated[str, typer.Argument(help=f"One of {', '.join(corpora.CORPORA)}.")],
    out: Annotated[Path, typer.Option(help="The dataset folder to create.")],
    source: Annotated[
        Path | None, typer.Argument(help="Your copy. Without it, a public corpus is downloaded.")
    ] = None,
    option: CorpusOptions = None,
    lexicon: LexiconOption = None,
    units: UnitsOption = "auto",
) -> None:
    """Turn a corpus into a dataset folder. A table of your own recordings must pass `check`."""
    options = split_options(option)
    folder = out.resolve()  # new/../old is old, even while there is no folder new
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PromptsvError(f"{out} exists and is not an empty folder. Choose another --out.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        corpora.import_corpus(corpus, source, folder, options)
        if corpus == "recordings" and source:
            own = [folder] if (folder / "background/wav.scp").stat().st_size else []
            table = source.expanduser()
            print_findings(folder, table, backgrounds=own, lexicon_file=lexicon, units=units)
    except BaseException:
        _remove(folder, created)  # half a dataset could pass for a whole one
        raise
    print(f"Wrote the dataset {out}.")


def _remove(folder: Path, created: list[Path]) -> None:
    """Empty the folder again, and remove the folders that were made for it."""
    with suppress(OSError):
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in created:
            path.rmdir()
