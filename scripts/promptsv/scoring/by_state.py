"""Group the frames of many recordings by state, so that a state is one matrix product."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class ByState:
    order: np.ndarray  # the items, sorted by their state
    places: np.ndarray  # where each item is in that order
    runs: dict[int, slice]  # the part of the order that each state has

    @classmethod
    def of(cls, states: np.ndarray) -> Self:
        counts = np.bincount(states)
        order = np.argsort(states.astype(np.min_scalar_type(len(counts))), kind="stable")
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        ends = np.cumsum(counts).tolist()
        runs = {s: slice(ends[s] - n, ends[s]) for s, n in enumerate(counts.tolist()) if n}
        return cls(order, places, runs)
