"""Audio as a caller of the Python API gives it. None of it is written to disk."""

import os
from collections.abc import Iterable
from numbers import Number
from typing import Any, BinaryIO

import numpy as np

from promptsv.audio.clip import AudioError, Clip
from promptsv.audio.confined import read_confined
from promptsv.audio.reading import conform
from promptsv.audio.sources import bytes_of, contents
from promptsv.errors import PromptsvError

# A file's path, its bytes, the open file, or samples with their rate in either order.
type _Samples = tuple[np.ndarray, float] | tuple[float, np.ndarray]
type Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | _Samples

_PATHS = (str, os.PathLike)
_BYTES = (bytes, bytearray, memoryview)
_NAME = "the audio"
_REMEDY = "Pass a path, a file's bytes, a file opened in binary mode, or (samples, rate)."


def samples_of(audio: Audio, rate: int, most_seconds: int) -> np.ndarray:
    """Mono float samples at `rate`. No more than `most_seconds` are decoded."""
    if isinstance(audio, _PATHS):
        clip = Clip(os.fsdecode(audio) or os.curdir)
        return read_confined(clip, bytes_of(clip), rate, most_seconds)
    if isinstance(audio, _BYTES) or hasattr(audio, "read"):
        return read_confined(Clip(_NAME), _bytes_in(audio), rate, most_seconds)
    if not (pair := _samples_and_rate(audio)):
        raise PromptsvError(f"Audio cannot be of type {type(audio).__name__}. {_REMEDY}")
    try:
        samples, own_rate = np.asarray(pair[0]), float(pair[1])
    except (ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise PromptsvError(f"These are not samples and a rate ({error}). {_REMEDY}") from None
    return conform(samples, own_rate, rate, most_seconds)


def recordings_in(given: Any) -> list[Audio]:
    """One recording, or each of several. What is neither is left for `samples_of` to refuse."""
    is_one = (
        isinstance(given, (*_PATHS, *_BYTES, np.ndarray))
        or hasattr(given, "read")
        or _samples_and_rate(given)
        or not isinstance(given, Iterable)
    )
    return [given] if is_one else list(given)


def name_of(audio: Audio, number: int) -> str:
    """What a message calls the recording at this place, counted from zero."""
    return os.fsdecode(audio) if isinstance(audio, _PATHS) else f"recording {number + 1}"


def _samples_and_rate(audio: object) -> tuple[Any, Any] | None:
    if isinstance(audio, tuple | list) and len(audio) == 2:
        for samples, rate in (audio, audio[::-1]):
            if isinstance(rate, Number) or getattr(rate, "ndim", None) == 0:
                return samples, rate
    return None


def _bytes_in(file: Any) -> memoryview:
    """A file that can seek is read from its start, wherever it stands, and is left open."""
    if isinstance(file, _BYTES):
        return memoryview(bytes(file))
    try:
        nothing = file.read(0)
        if not isinstance(nothing, _BYTES):
            getattr(nothing, "close", lambda: None)()  # an upload that must be awaited
            raise PromptsvError(f"Reading the audio gives {type(nothing).__name__}. {_REMEDY}")
        return contents(_NAME, file)
    except (OSError, ValueError, TypeError) as error:
        remedy = "Pass a file that is open for reading in binary mode"
        raise AudioError(f"{_NAME} cannot be read ({error})", remedy) from None
