"""Finding a pretrained embedding's ONNX file: on disk, or on the Hugging Face hub."""

import fnmatch
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from promptsv.base.downloads import download, downloads_folder
from promptsv.base.job_files import file_digest
from promptsv.errors import PromptsvError

_NAMING = "Give an .onnx file, campplus, or a Hugging Face id as OWNER/NAME[/FILE.onnx]"
_HUB_ID = re.compile(r"(\w[^/]*/[^/]+(?<!\.onnx))(?:/(.+))?")
_WESPEAKER = re.compile(r"wespeaker|(^|/)(voxceleb|cnceleb|voxblink)[^/]*$", re.IGNORECASE)

# 3D-Speaker's CAM++ (Apache-2.0), as sherpa-onnx exported it.
CAMPPLUS_FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
_PLACE = "csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf"
_BYTES, _SHA256 = 28_281_164, "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"


def window_of(name: str) -> str:
    """The window that the model of this name was trained on. Its file does not say."""
    return "hamming" if _WESPEAKER.search(name) else "povey"


def locate_model(name: str) -> Path:
    """The file of this name, or else the hub's model, which is downloaded once."""
    if Path(name).is_file():
        return Path(name)
    if name == "campplus":
        return fetch_campplus()
    if not (named := _HUB_ID.fullmatch(name)):
        raise PromptsvError(f"The embedding model {name} is not a file. {_NAMING}.")
    repository, file = named.groups()
    try:
        import huggingface_hub as hub

        with suppress(OSError):  # The cache comes first, since listing would fail offline.
            own = hub.snapshot_download(repository, allow_patterns="*.onnx", local_files_only=True)
            if len(cached := list(Path(own).glob(file or "**/*.onnx"))) == 1:
                return cached[0]
        files = [file] if file else fnmatch.filter(hub.list_repo_files(repository), "*.onnx")
        if len(files) == 1:
            return Path(hub.hf_hub_download(repository, files[0]))
    except ImportError:
        remedy = "Install it with: pip install 'promptsv[embedding]'"
        raise PromptsvError(f"A Hugging Face id needs huggingface_hub. {remedy}") from None
    except Exception as error:  # The hub's HTTP client has no base class in common with its own.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise PromptsvError(
            f"The embedding model {name} is not a file, and could not be fetched from the "
            f"Hugging Face hub ({cause}). {_NAMING}."
        ) from None
    found = ", ".join(files) or "none"
    raise PromptsvError(f"{repository} must hold one .onnx file, but has: {found}. {_NAMING}.")


def fetch_campplus() -> Path:
    """Without the hub's client, which would double the packages that a login needs."""
    path = downloads_folder() / CAMPPLUS_FILE
    with suppress(OSError):
        if file_digest(path) == _SHA256:
            return path
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url = f"{hub.rstrip('/')}/{_PLACE}/{CAMPPLUS_FILE}"
    try:
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
            raise OSError("HF_HUB_OFFLINE is set")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # Workers start together.
            download(url, arrived := Path(scratch, CAMPPLUS_FILE), _BYTES)
            if file_digest(arrived) != _SHA256:
                raise OSError(f"what arrived does not have the SHA-256 {_SHA256}")
            arrived.replace(path)
    except OSError as error:
        raise PromptsvError(
            f"The speaker embedding could not be fetched ({error}). Download {url} on another "
            f"machine. Then save it as {path}, or give its path as embedding_model "
            "(--embedding-model on the command line)."
        ) from None
    return path
