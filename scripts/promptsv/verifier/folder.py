"""The `verifier/` folder: the trained models, and a manifest of their settings and checksums."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from kaldi_local.features import FrontEnd
from kaldi_local.model import Hmm
from promptsv.errors import PromptsvError
from promptsv.inputs.lexicon import Lexicon
from promptsv.speaker.embedding import Embedder
from promptsv.speaker.model import SpeakerModel
from promptsv.text.model import TextModel
from promptsv.verifier.prompts import login_lexicon
from promptsv.verifier.sealed import checksum, read_sealed, seal

MANIFEST = "verifier.json"
_VOICE, _TEXT, _LEXICON, _EMBEDDING = "voice", "text", "lexicon.json", "embedding.onnx"
_COPY_AGAIN = "Copy the whole verifier folder again"


@dataclass(frozen=True)
class Trained:
    """Where the workflow left a verifier's parts, and the features that they were trained on."""

    voice: Path
    text: Path
    lexicon: Path
    embedding: Path | None
    voice_front_end: FrontEnd
    text_front_end: FrontEnd


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_folder(folder: Path, trained: Trained, prompt_words: Sequence[str]) -> None:
    for source, name in ((trained.voice, _VOICE), (trained.text, _TEXT)):
        shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns(".*"))
    login_lexicon(Lexicon.load(trained.lexicon)).save(folder / _LEXICON)
    if trained.embedding:
        shutil.copyfile(trained.embedding, folder / _EMBEDDING)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest = {
        "voice_front_end": asdict(trained.voice_front_end),
        "text_front_end": asdict(trained.text_front_end),
        "prompt_words": list(prompt_words),
        "files": {path.relative_to(folder).as_posix(): _file_checksum(path) for path in files},
    }
    (folder / MANIFEST).write_bytes(seal(manifest))


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise PromptsvError(
            f"{folder} is not a verifier: it has no {MANIFEST}. "
            "Give the folder DIR/NAME/verifier that `promptsv run` makes."
        )
    return read_sealed(folder / MANIFEST, _COPY_AGAIN)


@dataclass(frozen=True, eq=False)
class Models:
    """A verifier folder in memory. `identity` stands for all that a voiceprint depends on."""

    identity: str
    voice_front_end: FrontEnd
    text_front_end: FrontEnd
    voice: SpeakerModel
    embedder: Embedder | None
    text: TextModel
    hmm: Hmm
    lexicon: Lexicon
    prompt_words: tuple[str, ...]

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        files = manifest["files"]
        for name, expected in files.items():
            if not (folder / name).is_file():
                raise PromptsvError(f"{folder / name} is missing. {_COPY_AGAIN}.")
            if _file_checksum(folder / name) != expected:
                raise PromptsvError(f"{folder / name} is damaged. {_COPY_AGAIN}.")
        of_voice = {name: files[name] for name in files if name.startswith((_VOICE, _EMBEDDING))}
        voice, (text, hmm) = SpeakerModel.load(folder / _VOICE), TextModel.load(folder / _TEXT)
        _ = hmm.is_voiced  # read now: the folder may be replaced while a server runs
        return cls(
            identity=checksum([manifest["voice_front_end"], of_voice]),
            voice_front_end=FrontEnd(**manifest["voice_front_end"]),
            text_front_end=FrontEnd(**manifest["text_front_end"]),
            voice=voice,
            embedder=Embedder(folder / _EMBEDDING) if voice.needs_embedding else None,
            text=text,
            hmm=hmm,
            lexicon=Lexicon.load(folder / _LEXICON),
            prompt_words=tuple(manifest["prompt_words"]),
        )
