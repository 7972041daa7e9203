"""What each of a model's transition ids stands for, from its binary `TransitionModel`."""

import io
import struct
from dataclasses import dataclass
from typing import IO, Self

import numpy as np

from kaldi_local.archives import SIZED_INT, read_exactly
from kaldi_local.errors import KaldiError

type _States = list[list[int]]  # the states that each state of one HMM leads to


@dataclass(frozen=True, eq=False)
class Transitions:
    """Each array is indexed by transition id. Ids start at 1."""

    phone: np.ndarray
    state: np.ndarray
    pdf: np.ndarray
    is_self_loop: np.ndarray
    self_loop: np.ndarray  # the id that stays in the same state, where there is one

    @classmethod
    def parse(cls, model: bytes) -> Self:
        topology, found, rest = model.partition(b"</Topology> <Triples> ")
        if not found:
            raise KaldiError("A Kaldi model is damaged, or has more than one pdf in a state.")
        states_of = _read_topology(io.BytesIO(topology.partition(b"<Topology> ")[2]))
        triples = np.frombuffer(rest[: rest.index(b"</Triples>")], SIZED_INT)["value"][1:]
        rows = [
            (phone, state, pdf, target == state, triple)
            for triple, (phone, state, pdf) in enumerate(triples.reshape(-1, 3).tolist(), 1)
            for target in states_of[phone][state]
        ]
        phones, states, pdfs, loops, triple = np.array([(0,) * 5, *rows], np.int32).T.copy()
        ids = np.arange(len(triple), dtype=np.int32)
        staying = np.bincount(triple, ids * loops).astype(np.int32)[triple]
        return cls(phones, states, pdfs, loops.astype(bool), np.where(staying, staying, ids))


def _read_topology(file: IO[bytes]) -> list[_States]:
    """The HMM of each phone, by the phone's number."""

    def number() -> int:
        return struct.unpack("<xi", read_exactly(file, 5))[0]

    def vector() -> list[int]:
        return np.frombuffer(read_exactly(file, 4 * number()), "<i4").tolist()

    def state() -> list[int]:
        number()  # its pdf class
        return [number() for _ in range(2 * number())][::2]  # Each has a probability after it.

    _, entry_of_phone = vector(), vector()
    entries = [[state() for _ in range(number())] for _ in range(number())]
    return [entries[entry] for entry in entry_of_phone]
