"""`promptsv enroll`, `challenge`, `answer`, `prompt`, `verify`, `list` and `delete`."""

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
from promptsv.verifier import ENGLISH, FALSE_ACCEPT_RATE

if TYPE_CHECKING:
    from promptsv.verifier.api import Verifier
    from promptsv.verifier.records import Records
    from promptsv.verifier.results import Verdict

VerifierFolder = Annotated[
    Path, typer.Option(help="english, or the verifier folder that a run made.")
]
StorePath = Annotated[Path, typer.Option(help="The folder of voiceprints, or an .sqlite file.")]
Name = Annotated[str, typer.Argument(help="The person's name or id.")]
Answer = Annotated[Path, typer.Argument(help="The person's answer.")]
Embedding = Annotated[
    Path | None, typer.Option(help="CAM++ as an ONNX file, for english without a download.")
]
Rate = Annotated[float, typer.Option(help="The share of imposters that may be accepted.")]
PromptKind = Annotated[str | None, typer.Option(help="words or digits.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Adapt = Annotated[
    bool, typer.Option("--adapt", help="Add an answer that passes clearly to the voiceprint.")
]
Reference = Annotated[
    bool, typer.Option("--reference", help="People who serve as peers, and cannot log in.")
]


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


def _folder(given: Path) -> Path:
    """A user's own verifier of that name comes first."""
    is_english = str(given) == "english" and not (given / "verifier.json").exists()
    return ENGLISH if is_english else given


def _opened(
    folder: Path, store: Path, embedding_model: Path | None, rate: float = FALSE_ACCEPT_RATE
) -> "Verifier":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only cost time to start
    from promptsv.verifier.api import Verifier

    return Verifier(_folder(folder), store, embedding_model=embedding_model, false_accept_rate=rate)


def _note(*notes: str | None) -> None:
    for note in filter(None, notes):
        print(f"note: {note}", file=sys.stderr)


def prompt(verifier: VerifierFolder, kind: PromptKind = None) -> None:
    """Draw fresh words for a person to say. Use them once, and soon."""
    from promptsv.lexicon.lexicon import Lexicon
    from promptsv.verifier.folder import LEXICON, read_manifest
    from promptsv.verifier.prompts import draw_prompt, prompt_choices

    words = read_manifest(folder := _folder(verifier))["prompt_words"]
    print(draw_prompt(prompt_choices(Lexicon.load(folder / LEXICON), words, kind)))


def enroll(
    verifier: VerifierFolder,
    store: StorePath,
    name: Name,
    audio: Annotated[list[Path], typer.Argument(help="Recordings of the person.")],
    text: Annotated[
        list[str] | None, typer.Option(help="What a recording says: one for each, or none.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a voiceprint of this name.")
    ] = False,
    reference: Reference = False,
    embedding_model: Embedding = None,
) -> None:
    """Store a person's voiceprint."""
    with _opened(verifier, store, embedding_model) as opened:
        enrollment = opened.enroll(name, audio, text, replace=replace, reference=reference)
    _note(*enrollment.notes)
    print(f"Enrolled {name} from {enrollment.speech_seconds:.1f} s of speech.")


def challenge(
    verifier: VerifierFolder,
    store: StorePath,
    name: Name,
    kind: PromptKind = None,
    as_json: AsJson = False,
    embedding_model: Embedding = None,
) -> None:
    """Give a person a prompt to answer once and soon. Prints its id, and then its words."""
    with _opened(verifier, store, embedding_model) as opened:
        given = opened.challenge(name, kind)
    print(json.dumps(asdict(given)) if as_json else f"{given.id}\n{given.prompt}")


def answer(
    verifier: VerifierFolder,
    store: StorePath,
    name: Name,
    audio: Answer,
    challenge: Annotated[str, typer.Option(help="The id that `challenge` printed.")],
    false_accept_rate: Rate = FALSE_ACCEPT_RATE,
    as_json: AsJson = False,
    adapt: Adapt = False,
    embedding_model: Embedding = None,
) -> bool:
    """Check the answer to a challenge. Exits 0 for accept, 1 for reject and 2 for an error."""
    with _opened(verifier, store, embedding_model, false_accept_rate) as opened:
        return _shown(opened.answer(name, audio, challenge, adapt=adapt), opened, as_json)


def verify(
    verifier: VerifierFolder,
    store: StorePath,
    name: Name,
    audio: Answer,
    prompt: Annotated[str, typer.Option(help="The words that were asked for.")],
    false_accept_rate: Rate = FALSE_ACCEPT_RATE,
    as_json: AsJson = False,
    adapt: Adapt = False,
    embedding_model: Embedding = None,
) -> bool:
    """Check a voice and its words. Exits 0 for accept, 1 for reject and 2 for an error."""
    with _opened(verifier, store, embedding_model, false_accept_rate) as opened:
        return _shown(opened.verify(name, audio, prompt, adapt=adapt), opened, as_json)


def _shown(verdict: "Verdict", verifier: "Verifier", as_json: bool) -> bool:
    _note(verifier.threshold.caveat, *verdict.notes)
    print(json.dumps(asdict(verdict)) if as_json else _described(verdict), flush=True)
    return verdict.accepted


def _described(verdict: "Verdict") -> str:
    lines = [
        "accept" if verdict.accepted else f"reject: {verdict.reason}",
        f"score {verdict.score:.2f}, threshold {verdict.threshold:.2f} "
        f"(voice {verdict.voice:.2f}, needs {verdict.voice_threshold:.2f}; "
        f"text {verdict.text:.2f}, needs {verdict.text_threshold:.2f}; peers: {verdict.peers})",
    ]
    if verdict.words:
        lines.append(" start    end  score  word")
        lines += [f"{w.start:6.2f} {w.end:6.2f} {w.score:6.2f}  {w.word}" for w in verdict.words]
    return "\n".join(lines)


def _records(store: Path, reference: bool) -> "Records":
    from promptsv.verifier.errors import missing_store
    from promptsv.verifier.records import Records
    from promptsv.verifier.stores import open_store

    if not store.exists():
        raise missing_store(store)
    return Records.of(open_store(store), reference)


def list_voiceprints(store: StorePath, reference: Reference = False) -> None:
    """Print the names that have a voiceprint, one a line."""
    for name in _records(store, reference).names():
        print(name)


def delete(store: StorePath, name: Name, reference: Reference = False) -> None:
    """Delete a person's voiceprint."""
    _records(store, reference).delete(name)
    print(f"Deleted the voiceprint of {name}.")
