"""The part of a trial list that one job scores. It holds no types, groups or speakers."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class TrialShard:
    """Trials in the order of their recording, then prompt. All arrays are [trials]."""

    row: np.ndarray  # the trial's place in its list
    model: np.ndarray  # the model's place among the dataset's enrollments
    utterance: np.ndarray  # the recording's key
    prompt: np.ndarray  # the prompt's place in the list's prompts.json; 0 if it has none

    @classmethod
    def of(
        cls, row: np.ndarray, model: np.ndarray, utterance: np.ndarray, prompt: np.ndarray
    ) -> Self:
        return cls(row, model, utterance, prompt).select(np.lexsort((model, prompt, utterance)))

    def __len__(self) -> int:
        return len(self.row)

    def select(self, which: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @cached_property
    def pair_offsets(self) -> np.ndarray:
        """A pair is a distinct (recording, prompt). Pair p has trials offsets[p : p + 2]."""
        differs = (np.diff(self.utterance, prepend=-1) != 0) | (
            np.diff(self.prompt, prepend=-1) != 0
        )
        return np.append(np.flatnonzero(differs), len(self))

    @cached_property
    def pair(self) -> np.ndarray:
        """Each trial's pair."""
        return np.repeat(np.arange(len(self.pair_offsets) - 1), np.diff(self.pair_offsets))

    @property
    def pairs(self) -> tuple[list[int], list[int]]:
        """Each pair's recording and prompt."""
        first = self.pair_offsets[:-1]
        return self.utterance[first].tolist(), self.prompt[first].tolist()

    @cached_property
    def recording_offsets(self) -> np.ndarray:
        """Like `pair_offsets`, for each distinct recording."""
        return np.append(np.flatnonzero(np.diff(self.utterance, prepend=-1)), len(self))

    @property
    def recordings(self) -> dict[int, slice]:
        """The trials of each recording, by its key."""
        bounds = pairwise(self.recording_offsets.tolist())
        return {int(self.utterance[start]): slice(start, stop) for start, stop in bounds}

    def save(self, path: Path) -> None:
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as archive:
            return cls(**archive)
