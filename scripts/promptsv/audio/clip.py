"""Where a recording's samples are, how they come once it is open, and why they may not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from promptsv.errors import PromptsvError

BLOCK_SAMPLES = 1 << 17


@dataclass(frozen=True)
class Clip:
    """An audio file, or a shell command that prints one; optionally a span of it, in seconds."""

    path: str | None = None
    command: str | None = None
    start: float = 0.0
    end: float | None = None
    channel: int | None = None  # from 0; by default, the one that holds the speech

    @property
    def is_segment(self) -> bool:
        return self.start > 0 or self.end is not None

    @property
    def whole(self) -> "Clip":
        """The recording that it is taken from."""
        return Clip(self.path, self.command)

    def __str__(self) -> str:
        return str(self.path or self.command)


@dataclass(frozen=True)
class Track:
    blocks: Callable[[int], Iterable[np.ndarray]]  # [samples, channels], from this sample on
    rate: float
    channels: int
    promised: int  # the samples that its header states, or 0
    recorded_rate: int = 0  # if a codec changed it
    can_seek: bool = True


def array_track(samples: np.ndarray, rate: float, recorded_rate: int = 0) -> Track:
    length, channels = samples.shape
    step = BLOCK_SAMPLES // channels + 1

    def blocks(first: int) -> Iterable[np.ndarray]:
        return (samples[start : start + step] for start in range(first, length, step))

    return Track(blocks, rate, channels, length, recorded_rate)


class AudioError(PromptsvError):
    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(what, remedy)
        self.what, self.remedy = what, remedy

    def __str__(self) -> str:
        return f"{self.what}. {self.remedy}."


def cut_short(name: str, held: str, promised: str) -> AudioError:
    what = f"{name} is cut short: it holds {held} of the {promised} that its header promises"
    return AudioError(what, "Copy or export it again")


def damaged(name: str, cause: str) -> AudioError:
    remedy = "Copy it again, or convert it to a common format such as WAV or FLAC"
    return AudioError(f"{name} is damaged or not audio ({cause})", remedy)
