"""An optional pretrained speaker embedding: an ONNX model of WeSpeaker or 3D-Speaker."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from kaldi_local.features import FrontEnd
from promptsv.errors import PromptsvError
from promptsv.speaker.embedding_files import CAMPPLUS_FILE
from promptsv.speaker.vectors import unit

# These models are trained on a few seconds, and their memory grows with the input's length.
_MOST_FRAMES = 3000
_LEAST_FRAMES = 50
# How the response begins, in its makers' own PyTorch model.
_CAMPPLUS_RESPONSE = (-0.8557, -0.5221, 1.7529, 0.0412, -1.0278, -1.0832, -1.6698, -1.0139)
_CHANNEL_SHRINKAGE = 0.6


def filter_banks(window: str = "povey") -> FrontEnd:
    """The model's input. WeSpeaker trains on a Hamming window, and 3D-Speaker on Kaldi's own."""
    return FrontEnd(16_000, 80, None, f"--window-type={window}")


class Embedder:
    """Maps `filter_banks` [frames, 80] to an embedding, on one core. Threads may share it."""

    def __init__(self, model: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports to Microsoft
        import onnxruntime as runtime  # A verifier without an embedding starts sooner.

        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It holds a second block for each input length.
        options.log_severity_level = 4  # Failures are raised, so they need no printing.
        content = model.read_bytes()
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors derive from nothing narrower.
            raise _unfit(error) from None

    def response(self) -> np.ndarray:
        """Its output for sin(0.1 t k), at frame t < 250 and bin k from 1, which identifies it."""
        return self._output(np.sin(0.1 * np.outer(range(250), range(1, 81))).astype(np.float32))

    def __call__(self, banks: np.ndarray) -> np.ndarray:
        if len(banks) < _LEAST_FRAMES:
            banks = np.resize(banks, (_LEAST_FRAMES, banks.shape[1]))
        pieces = np.array_split(banks, -(-len(banks) // _MOST_FRAMES))
        return np.mean([self._output(piece - piece.mean(axis=0)) for piece in pieces], axis=0)

    def _output(self, banks: np.ndarray) -> np.ndarray:
        try:
            # A WeSpeaker model with two embedding layers gives the one to use last.
            output = self._session.run(None, {self._session.get_inputs()[0].name: banks[None]})[-1]
        except Exception as error:
            raise _unfit(error) from None
        if output.ndim != 2 or len(output) != 1 or not np.isfinite(output).all():
            raise _unfit(f"its output of shape {output.shape} is not one finite vector")
        return output[0].astype(np.float32)


def campplus(file: Path) -> Embedder:
    """A faulty export still gives embeddings, under which the thresholds mean nothing."""
    if not file.is_file():
        raise PromptsvError(f"The embedding model {file} is not a file. Give {CAMPPLUS_FILE}.")
    embedder, known = Embedder(file), np.array(_CAMPPLUS_RESPONSE)
    own = embedder.response()[: len(known)]
    if own.shape != known.shape or np.abs(own - known).max() > 0.01:
        raise PromptsvError(
            f"{file} does not give the output of CAM++. Give {CAMPPLUS_FILE}, or another "
            "export of that model, and use onnxruntime 1.29 or later."
        )
    return embedder


def _unfit(cause: object) -> PromptsvError:
    return PromptsvError(
        f"The embedding model cannot be used ({' '.join(str(cause).split())}). Give an ONNX model "
        "that maps filter banks [batch, frames, 80] to embeddings [batch, size], as those of "
        "WeSpeaker and 3D-Speaker do."
    )


@dataclass(frozen=True, eq=False)
class Projection:
    """Damps the directions in which channels move a pretrained model's vectors."""

    centre: np.ndarray  # [d] zero since format 3: another place has another centre
    matrix: np.ndarray  # [d, d]

    STORED_AS = ("centre", "projection")

    def __call__(self, pretrained: np.ndarray) -> np.ndarray:
        return unit((unit(pretrained) - self.centre) @ self.matrix)

    @cached_property
    def inverse(self) -> np.ndarray:
        """[d, d] from an embedding back to the pretrained vector, up to a positive factor.

        How much of the centre was taken off is lost, so its direction is left out.
        """
        along = unit(self.centre)
        return np.linalg.inv(self.matrix) @ (np.eye(len(along)) - np.outer(along, along))

    @classmethod
    def fit(cls, shifts: np.ndarray) -> Self:
        """Whitens `shifts` [n, d], by which other channels moved the same speech's vector.

        Whitening how one speaker's recordings differ (WCCN) does harm, as they share a session.
        """
        count, size = shifts.shape
        covariance = shifts.T @ shifts / (np.square(shifts).sum() / size + 1e-9)
        shrinkage = max(_CHANNEL_SHRINKAGE, size / (size + count))
        variances, axes = np.linalg.eigh((1 - shrinkage) * covariance + shrinkage * np.eye(size))
        matrix = axes / np.sqrt(variances) @ axes.T
        return cls(np.zeros(size, np.float32), matrix.astype(np.float32))
