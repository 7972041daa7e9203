"""The `promptsv` command."""

import sys
from typing import Annotated

import typer

from kaldi_local.errors import KaldiError
from promptsv.commands import check, compare, evaluate, explain, import_corpus, run, verifier
from promptsv.errors import PromptsvError

app = typer.Typer(
    help="Text-prompted speaker verification: did the right person say the right words?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.run)
app.command()(check.check)
app.command("import")(import_corpus.import_corpus)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(explain.explain)
app.command()(verifier.enroll)
app.command()(verifier.challenge)
app.command(cls=verifier.LoginCommand)(verifier.answer)
app.command()(verifier.prompt)
app.command(cls=verifier.LoginCommand)(verifier.verify)
app.command("list")(verifier.list_voiceprints)
app.command()(verifier.delete)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        from promptsv.base.provenance import own_version

        print(f"promptsv {own_version()}")
        raise typer.Exit


def main() -> None:
    try:
        app()
    except (PromptsvError, KaldiError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:
        print(
            f"error: This command needs the module {error.name}, which is not installed. For more "
            "than a login, install promptsv again without --no-deps.",
            file=sys.stderr,
        )
        sys.exit(2)
