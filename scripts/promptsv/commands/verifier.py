"""`promptsv prompt`, `enroll`, `verify`, `list` and `delete`."""

import json
import os
import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from promptsv.errors import PromptsvError
from promptsv.verifier import FALSE_ACCEPT_RATE

if TYPE_CHECKING:
    from promptsv.verifier.api import Verifier
    from promptsv.verifier.results import Verdict

VerifierFolder = Annotated[Path, typer.Option(help="The verifier folder that a run made.")]
StoreFolder = Annotated[Path, typer.Option(help="The folder of voiceprints.")]
Name = Annotated[str, typer.Argument(help="The person's name or id.")]


class LoginCommand(TyperCommand):
    """Its exit status is the decision, so nothing else may end in 0 or 1."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--help" in args and len(args) > 1:  # as when a script passes on a visitor's name
            ctx.fail("Give --help alone.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> None:
        try:
            accepted = super().invoke(ctx)
        except PromptsvError:
            raise
        except Exception as error:
            raise PromptsvError("".join(traceback.format_exception(error)).strip()) from error
        sys.exit(0 if accepted else 1)


def _opened(folder: Path, store: Path, false_accept_rate: float = FALSE_ACCEPT_RATE) -> "Verifier":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only cost time to start
    from promptsv.verifier.api import Verifier

    return Verifier(folder, store, false_accept_rate=false_accept_rate)


def prompt(verifier: VerifierFolder) -> None:
    """Draw fresh words for a person to say. Use them once, and soon."""
    from promptsv.verifier.folder import read_manifest
    from promptsv.verifier.prompts import draw_prompt

    print(draw_prompt(read_manifest(verifier)["prompt_words"]))


def enroll(
    verifier: VerifierFolder,
    store: StoreFolder,
    name: Name,
    audio: Annotated[list[Path], typer.Argument(help="Recordings of the person.")],
    text: Annotated[
        list[str] | None, typer.Option(help="What a recording says: one for each, or none.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a voiceprint of this name.")
    ] = False,
) -> None:
    """Store a person's voiceprint."""
    with _opened(verifier, store) as opened:
        enrollment = opened.enroll(name, audio, text, replace=replace)
    for note in enrollment.notes:
        print(f"note: {note}", file=sys.stderr)
    print(f"Enrolled {name} from {enrollment.speech_seconds:.1f} s of speech.")


def verify(
    verifier: VerifierFolder,
    store: StoreFolder,
    name: Name,
    audio: Annotated[Path, typer.Argument(help="The person's answer.")],
    prompt: Annotated[str, typer.Option(help="The words that were asked for.")],
    false_accept_rate: Annotated[
        float, typer.Option(help="The share of imposters that may be accepted.")
    ] = FALSE_ACCEPT_RATE,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> bool:
    """Check a voice and its words. Exits 0 for accept, 1 for reject and 2 for an error."""
    with _opened(verifier, store, false_accept_rate) as opened:
        verdict = opened.verify(name, audio, prompt)
    if opened.threshold.caveat:
        print(f"note: {opened.threshold.caveat}", file=sys.stderr)
    print(json.dumps(asdict(verdict)) if as_json else _described(verdict), flush=True)
    return verdict.accepted


def _described(verdict: "Verdict") -> str:
    lines = [
        "accept" if verdict.accepted else f"reject: {verdict.reason}",
        f"score {verdict.score:.2f}, threshold {verdict.threshold:.2f} "
        f"(voice {verdict.voice:.2f}, text {verdict.text:.2f})",
    ]
    if verdict.words:
        lines.append(" start    end  score  word")
        lines += [f"{w.start:6.2f} {w.end:6.2f} {w.score:6.2f}  {w.word}" for w in verdict.words]
    return "\n".join(lines)


def list_voiceprints(store: StoreFolder) -> None:
    """Print the names that have a voiceprint, one a line."""
    from promptsv.verifier.store import Store

    if not store.is_dir():
        raise PromptsvError(f"{store} is not a folder. Give the store that `enroll` was given.")
    for name in Store(store).names():
        print(name)


def delete(store: StoreFolder, name: Name) -> None:
    """Delete a person's voiceprint."""
    from promptsv.verifier.store import Store

    Store(store).delete(name)
    print(f"Deleted the voiceprint of {name}.")
