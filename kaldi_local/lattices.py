"""Lattices of a free loop: Kaldi's search for them, and its archive of them."""

import mmap
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from kaldi_local.archives import key_bytes, matrix_entries, read_int_vectors
from kaldi_local.graphs import ACOUSTIC_SCALE
from kaldi_local.model import Hmm
from kaldi_local.runner import In, Out, stream

_TYPE = struct.pack("<ii6si16s", 2125659606, 6, b"vector", 16, b"compactlattice44")
_HEADER = struct.Struct("<16xqq8x")  # the first state, and the number of states
_CUT_INTO_UNITS = "lattice-align-words-lexicon", "--output-if-empty=true"


@dataclass(frozen=True)
class BestPath:
    alignment: np.ndarray  # [frames] transition ids
    labels: np.ndarray  # the loop's units, numbered from 1


def generate_lattices(
    hmm: Hmm,
    loop: bytes,
    units: Sequence[Sequence[str]],
    log_likelihoods: Iterable[tuple[int, np.ndarray]],
    archive: Path,
    beam: float,
    max_active: int,
    lattice_beam: float,
) -> dict[int, BestPath]:
    """Write a lattice for each recording, in which an arc is one of the loop's units or silence.

    A recording whose search fails has no lattice and no path.
    """
    options = [
        f"--acoustic-scale={ACOUSTIC_SCALE}",
        f"--beam={beam}",
        f"--max-active={max_active}",
        "--min-active=20",
        # These two save a third of the time, and the lattices stay nearly the same.
        "--beam-delta=0.1",
        "--prune-interval=100",
        f"--lattice-beam={lattice_beam}",
        "--allow-partial=true",  # a recording may end in the middle of a unit
    ]
    spellings = enumerate([[hmm.phones.silence], *map(hmm.phones.numbers, units)])
    lexicon = In([f"{n} {n} {' '.join(map(str, own))}\n".encode() for n, own in spellings])
    matrices, written = In(matrix_entries(log_likelihoods), "ark:"), Out(archive, "ark:")
    with NamedTemporaryFile() as labels, NamedTemporaryFile() as paths:
        best = [Out(Path(file.name), "ark:") for file in (labels, paths)]
        with stream(
            ["latgen-faster-mapped", *options, hmm.model, In([loop]), matrices, "ark:-", *best],
            [*_CUT_INTO_UNITS, lexicon, hmm.model, "ark:-", written],
            none_done_ok=True,
        ):
            pass
        alignments = dict(read_int_vectors(paths))
        return {key: BestPath(alignments[key], own) for key, own in read_int_vectors(labels)}


@dataclass(frozen=True)
class Lattice:
    """Arcs in an order in which all those into a node come before any out of it.

    Paths run from the first arc's source to the last node. Arc a passes through the frames and
    transition ids at offsets[a] to offsets[a + 1].
    """

    source: np.ndarray  # [arcs]
    target: np.ndarray  # [arcs]
    graph_cost: np.ndarray  # [arcs] minus the log of its transition probabilities
    offsets: np.ndarray  # [arcs + 1]
    frames: np.ndarray
    transitions: np.ndarray


class LatticeStore:
    """Random access to the lattices of several archives."""

    def __init__(self, archives: Sequence[Path]) -> None:
        self._places: dict[int, tuple[Path, int, int]] = {}
        key_size = len(key_bytes(0))
        for path in archives:
            if not (size := path.stat().st_size):
                continue
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
                # An entry does not state its length, but no lattice can hold the type's name.
                starts = [match.start() for match in re.finditer(re.escape(_TYPE), data)]
                stops = [*(start - key_size for start in starts[1:]), size]
                for start, stop in zip(starts, stops, strict=True):
                    self._places[int(data[start - key_size : start])] = path, start, stop

    def encoded(self, key: int) -> bytes:
        path, start, stop = self._places[key]
        with path.open("rb", buffering=0) as file:
            file.seek(start)
            return file.read(stop - start)

    def get(self, key: int) -> Lattice | None:
        """None if the recording has no lattice, or an empty one."""
        from kaldi_local.lattice_arcs import ordered_arcs

        if key not in self._places:
            return None
        encoded = self.encoded(key)
        first, states = _HEADER.unpack_from(encoded, len(_TYPE))
        if not states:
            return None
        words = np.frombuffer(encoded[len(_TYPE) + _HEADER.size :], "<i4")
        source, target, graph_cost, *steps = ordered_arcs(words, first, states)
        return Lattice(source, target, graph_cost.view("<f4"), *steps) if states in target else None
