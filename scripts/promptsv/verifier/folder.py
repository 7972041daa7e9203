"""The `verifier/` folder: the trained models, and a manifest of their settings and checksums."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kaldi_local.features import FrontEnd
from promptsv.base.job_files import file_digest
from promptsv.errors import PromptsvError
from promptsv.lexicon.lexicon import Lexicon
from promptsv.speaker.embedding import Embedder, campplus
from promptsv.speaker.embedding_files import fetch_campplus
from promptsv.speaker.model import SpeakerModel
from promptsv.text.model import TextModel
from promptsv.verifier import ENGLISH
from promptsv.verifier.sealed import checksum, seal, unseal

MANIFEST = "verifier.json"
VOICE, TEXT, LEXICON, EMBEDDING = "voice", "text", "lexicon.json", "embedding.onnx"
EARLIER = "earlier"  # holds the voice models whose voiceprints it converts, by their identities
_COPY_AGAIN = "Copy the whole verifier folder again"


def write_manifest(folder: Path, settings: Mapping[str, Any]) -> None:
    paths = sorted(p for p in folder.rglob("[!.]*") if p.is_file() and p.name != MANIFEST)
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    (folder / MANIFEST).write_bytes(seal({**settings, "files": files}))


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise PromptsvError(
            f"{folder} is not a verifier: it has no {MANIFEST}. "
            "Give the folder DIR/NAME/verifier that `promptsv run` makes."
        )
    return unseal((folder / MANIFEST).read_bytes(), folder / MANIFEST, _COPY_AGAIN)


def identity_of(manifest: dict[str, Any]) -> str:
    """Stands for all that a voiceprint depends on."""
    files = manifest["files"]
    of_voice = {name: files[name] for name in files if name.startswith((VOICE, EMBEDDING))}
    return checksum([manifest.get("voice_front_end"), of_voice])


class Models:
    """A verifier folder in memory. `embedding_model` is CAM++, for one that does not hold it."""

    def __init__(self, folder: Path, embedding_model: str | os.PathLike | None = None) -> None:
        manifest = read_manifest(folder)
        if (ENGLISH / EARLIER / identity_of(manifest)).is_dir():  # a copy of an earlier release's
            folder, manifest = ENGLISH, read_manifest(ENGLISH)
        for name, expected in manifest["files"].items():
            if not (path := folder / name).is_file() or file_digest(path) != expected:
                fault = "damaged" if path.is_file() else "missing"
                raise PromptsvError(f"{path} is {fault}. {_COPY_AGAIN}.")

        front_end = manifest.get("voice_front_end")  # Only format 1 has it here.
        self.voice = SpeakerModel.load(folder / VOICE, front_end and FrontEnd(**front_end))
        earlier = {Path(name).parts[1] for name in manifest["files"] if name.startswith(EARLIER)}
        self.earlier = {own: SpeakerModel.load(folder / EARLIER / own) for own in earlier}
        self.identity = identity_of(manifest)
        self.identities = {self.identity, *earlier}
        self.embedder = Embedder(folder / EMBEDDING) if EMBEDDING in manifest["files"] else None
        if manifest.get("embedding"):
            is_named = embedding_model in (None, "campplus")
            self.embedder = campplus(fetch_campplus() if is_named else Path(embedding_model or ""))
        elif embedding_model is not None:
            raise PromptsvError(
                f"{folder} holds all the models that it uses. Give no embedding model."
            )

        self.text, self.hmm = TextModel.load(folder / TEXT)
        _ = self.hmm.is_voiced  # read now: the folder may be replaced while a server runs
        settings = manifest["text_front_end"]
        self.text_front_end = FrontEnd(settings["rate"], settings["mel_bins"], settings["cepstra"])
        self.lexicon, self.prompt_words = Lexicon.load(folder / LEXICON), manifest["prompt_words"]
