"""Search graphs. Grammars are written over phones here, and Kaldi expands them to HMM states.

Spelling each grammar out in phones means that no lexicon FST has to be built or loaded: the cost
of a graph does not grow with the vocabulary, and a new word needs no new model.
"""

import struct
from collections.abc import Buffer, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from mmap import mmap
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from kaldi_local.archives import entries, read_exactly, read_keys
from kaldi_local.errors import KaldiError
from kaldi_local.model import Hmm
from kaldi_local.phones import PhoneSet, Pronunciations, WordPronunciations
from kaldi_local.runner import Command, In, stream

# Kaldi's customary weighting of transitions against acoustics, the same in every search.
ACOUSTIC_SCALE = 0.1
TRANSITION_SCALES = ("--transition-scale=1.0", "--self-loop-scale=0.1")

type Arc = tuple[int, int, int, int, float]  # from, to, phone, output label, cost

_FST_TYPE = struct.pack("<ii6si8s", 2125659606, 6, b"vector", 8, b"standard")
_FST_HEADER = struct.Struct("<iiQqqq")  # version, flags, properties, start, states, arcs
_FST_STATE = struct.Struct("<fq")  # final weight, arcs
_FST_ARC = struct.Struct("<iifi")  # input, output, weight, next state


def _fst(arcs: Sequence[Arc], finals: Sequence[int]) -> bytes:
    """An FST in OpenFst's binary format. It starts in state 0."""
    leaving: list[list[bytes]] = [[] for _ in range(1 + max(max(arc[:2]) for arc in arcs))]
    for source, target, phone, label, cost in arcs:
        leaving[source].append(_FST_ARC.pack(phone, label, cost, target))
    parts = [_FST_TYPE, _FST_HEADER.pack(2, 0, 3, 0, len(leaving), 0)]
    for state, packed in enumerate(leaving):
        parts += [_FST_STATE.pack(0 if state in finals else float("inf"), len(packed)), *packed]
    return b"".join(parts)


def read_fst(file: IO[bytes]) -> bytes:
    """The bytes of the next binary FST."""
    parts = [read_exactly(file, len(_FST_TYPE)), read_exactly(file, _FST_HEADER.size)]
    for _ in range(_FST_HEADER.unpack(parts[1])[4]):
        state = read_exactly(file, _FST_STATE.size)
        parts += state, read_exactly(file, _FST_ARC.size * _FST_STATE.unpack(state)[1])
    return b"".join(parts)


def graph_pdfs(hmm: Hmm, graph: Buffer) -> np.ndarray:
    """The pdfs that a search of the graph can reach."""
    words = memoryview(graph)[len(_FST_TYPE) + _FST_HEADER.size :].cast("i")
    transitions, state = set[int](), 0
    while state < len(words):
        arcs, state = state + 3, state + 3 + 4 * words[state + 1]
        transitions.update(words[arcs:state:4])
    return np.unique(hmm.pdf_of[list(transitions)])


def prompt_grammar(phones: PhoneSet, pronunciations: Pronunciations) -> bytes:
    """The words in order, in any of their pronunciations, with optional silence around each.

    States 2n and 2n + 1 lie before word n, without and with a silence.
    """
    arcs: list[Arc] = [
        (2 * n, 2 * n + 1, phones.silence, 0, 0) for n in range(len(pronunciations) + 1)
    ]
    unused = 2 * len(pronunciations) + 2
    for n, alternatives in enumerate(pronunciations):
        for pronunciation in alternatives:
            sources = [2 * n, 2 * n + 1]
            for position, phone in enumerate(numbers := phones.numbers(pronunciation), 1):
                target = 2 * n + 2
                if position < len(numbers):
                    target, unused = unused, unused + 1
                arcs += [(source, target, phone, 0, 0) for source in sources]
                sources = [target]
    return _fst(arcs, [2 * len(pronunciations), 2 * len(pronunciations) + 1])


def loop_grammar(phones: PhoneSet, units: Sequence[WordPronunciations], costs: ArrayLike) -> bytes:
    """Any sequence of the units and silence, as a prefix tree. Costs are one each, or one for all.

    Unit n has the output label n + 1. Of several units that sound the same, the first is kept.
    """
    children: dict[tuple[int, int], int] = {}
    ends: dict[int, tuple[int, float]] = {}
    # A state has paid for the cheapest unit below it, so that the search can prune early.
    paid = {0: 0.0}
    for n, cost in enumerate(np.broadcast_to(costs, len(units)).tolist()):
        for pronunciation in units[n]:
            state = 0
            for phone in phones.numbers(pronunciation):
                state = children.setdefault((state, phone), len(children) + 1)
                paid[state] = min(paid.get(state, cost), cost)
            ends.setdefault(state, (n + 1, cost))
    arcs: list[Arc] = [(0, 0, phones.silence, 0, 0)]
    arcs += [(a, b, phone, 0, paid[b] - paid[a]) for (a, phone), b in children.items()]
    arcs += [(a, 0, phones.unit_end, label, cost - paid[a]) for a, (label, cost) in ends.items()]
    return _fst(arcs, [0])


def compile_command(hmm: Hmm, grammars: Iterable[Buffer], *options: str) -> Command:
    """The program that turns an archive of grammars into one of graphs, on its standard output."""
    symbols = range(1, hmm.phones.unit_end + 1)
    identity = _fst([(0, 0, symbol, symbol, 0) for symbol in symbols], [0])
    return [
        "compile-train-graphs-fsts",
        *options,
        In([b"%d\n" % hmm.phones.unit_end], "--read-disambig-syms="),
        hmm.tree,
        hmm.model,
        In([identity]),
        In(grammars, "ark:"),
        "ark,f:-",
    ]


def _compile(hmm: Hmm, grammars: Iterable[bytes], count: int, *options: str) -> Iterator[bytes]:
    done = 0
    with stream(compile_command(hmm, entries(enumerate(grammars)), *options)) as output:
        for _ in read_keys(output):
            done += 1
            yield read_fst(output)
    if done != count:
        raise KaldiError(f"compile-train-graphs-fsts gave {done} graphs for {count} grammars.")


def compile_prompts(hmm: Hmm, pronounced: Sequence[Pronunciations]) -> Iterator[bytes]:
    """One graph for each prompt. Transition probabilities are added when aligning."""
    grammars = (prompt_grammar(hmm.phones, pronunciations) for pronunciations in pronounced)
    return _compile(hmm, grammars, len(pronounced))


def compile_loop(hmm: Hmm, units: Sequence[WordPronunciations], costs: ArrayLike = 0) -> bytes:
    """The decoding graph of a free loop, with its transition probabilities."""
    grammar = loop_grammar(hmm.phones, units, costs)
    (graph,) = _compile(hmm, [grammar], 1, "--rm-eps", *TRANSITION_SCALES)
    return graph


def prompt_graphs[Key](hmm: Hmm, pronounced: Mapping[Key, Pronunciations]) -> dict[Key, memoryview]:
    """They lie in a mapped file, as there may be very many."""
    with TemporaryFile() as file:
        ends = list(accumulate(map(file.write, compile_prompts(hmm, list(pronounced.values())))))
        file.flush()
        graphs = memoryview(mmap(file.fileno(), 0) if ends else b"")
    return {key: graphs[a:b] for key, (a, b) in zip(pronounced, pairwise([0, *ends]), strict=True)}
