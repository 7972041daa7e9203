"""An optional pretrained speaker embedding: an ONNX model of WeSpeaker or 3D-Speaker."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from kaldi_local.features import FrontEnd
from promptsv.errors import PromptsvError

FILTER_BANKS = FrontEnd(16_000, 80, None)
# These models are trained on a few seconds, and their memory grows with the input's length.
_MOST_FRAMES = 3000
_LEAST_FRAMES = 50
_NAMING = "Give an .onnx file, or a Hugging Face id as OWNER/NAME or OWNER/NAME/FILE.onnx"


def _optional(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise PromptsvError(
            f"An embedding model needs {module}. Install it with: pip install 'promptsv[embedding]'"
        ) from None


def locate_model(name: str) -> Path:
    """The file of this name, or else the hub's model, which is downloaded once."""
    if Path(name).is_file():
        return Path(name)
    parts = name.split("/", 2)
    if len(parts) < 2 or parts[0] in ("", ".", "..", "~") or parts[1].endswith(".onnx"):
        raise PromptsvError(f"The embedding model {name} is not a file. {_NAMING}.")
    hub, repository = _optional("huggingface_hub"), "/".join(parts[:2])
    try:
        files = parts[2:] or [f for f in hub.list_repo_files(repository) if f.endswith(".onnx")]
        if len(files) == 1:
            return Path(hub.hf_hub_download(repository, files[0]))
    except Exception as error:  # The hub's HTTP client has no base class in common with its own.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise PromptsvError(
            f"The embedding model {name} is not a file, and could not be fetched from the "
            f"Hugging Face hub ({cause}). {_NAMING}."
        ) from None
    found = ", ".join(files) or "none"
    raise PromptsvError(f"{repository} must hold one .onnx file, but has: {found}. {_NAMING}.")


class Embedder:
    """Maps `FILTER_BANKS` [frames, 80] to an embedding, on one core. Threads may share it."""

    def __init__(self, model: Path) -> None:
        runtime = _optional("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # Failures are raised, so they need no printing.
        content = model.read_bytes()
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors derive from nothing narrower.
            raise _unfit(error) from None

    def __call__(self, filter_banks: np.ndarray) -> np.ndarray:
        if len(filter_banks) < _LEAST_FRAMES:
            filter_banks = np.resize(filter_banks, (_LEAST_FRAMES, filter_banks.shape[1]))
        pieces = np.array_split(filter_banks, -(-len(filter_banks) // _MOST_FRAMES))
        return np.mean([self._embed(piece) for piece in pieces], axis=0)

    def _embed(self, filter_banks: np.ndarray) -> np.ndarray:
        batch = (filter_banks - filter_banks.mean(axis=0))[None]
        try:
            # A WeSpeaker model with two embedding layers gives the one to use last.
            output = self._session.run(None, {self._session.get_inputs()[0].name: batch})[-1]
        except Exception as error:
            raise _unfit(error) from None
        if output.ndim != 2 or len(output) != 1 or not np.isfinite(output).all():
            raise _unfit(f"its output of shape {output.shape} is not one finite vector")
        return output[0].astype(np.float32)


def _unfit(cause: object) -> PromptsvError:
    return PromptsvError(
        f"The embedding model cannot be used ({' '.join(str(cause).split())}). Give an ONNX model "
        "that maps filter banks [batch, frames, 80] to embeddings [batch, size], as those of "
        "WeSpeaker and 3D-Speaker do."
    )
