"""Audio as a caller of the Python API gives it."""

import os
from numbers import Real

import numpy as np

from promptsv.errors import PromptsvError
from promptsv.inputs.audio import conform, duration, read_audio
from promptsv.inputs.clip import Clip

type Audio = str | os.PathLike[str] | tuple[np.ndarray, int]  # a file, or samples and their rate


def is_array_with_rate(audio: object) -> bool:
    return isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real)


def samples_of(audio: Audio, rate: int, most_seconds: int) -> np.ndarray:
    """Mono float samples at `rate`. A file that is too long is refused without being decoded."""

    def check_length(name: object, seconds: float) -> None:
        if seconds > most_seconds:
            raise PromptsvError(
                f"{name} lasts {seconds:.0f} s, and the limit is {most_seconds} s. "
                "Make a shorter recording."
            )

    if isinstance(audio, str | os.PathLike):
        clip = Clip(os.fsdecode(audio) or os.curdir)
        check_length(clip, duration(clip))
        return read_audio(clip, rate)
    if not is_array_with_rate(audio):
        raise PromptsvError(
            f"Audio cannot be of type {type(audio).__name__}. Pass a path, or (samples, rate)."
        )
    samples = conform(*audio, rate)
    check_length("The audio", len(samples) / rate)
    return samples


def recordings_in(given: object) -> list[Audio]:
    """One recording, or each of several."""
    is_one = isinstance(given, str | os.PathLike | np.ndarray) or is_array_with_rate(given)
    return [given] if is_one else list(given)  # type: ignore[list-item, call-overload]


def name_of(audio: Audio, number: int) -> str:
    """What a message calls the recording at this place, counted from zero."""
    return f"recording {number + 1}" if isinstance(audio, tuple) else str(audio)
