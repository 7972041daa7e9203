"""Forced alignment and free decoding by Kaldi, on state likelihoods that are streamed to it."""

from collections import deque
from collections.abc import Buffer, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from kaldi_local.archives import entries, matrix_entries, read_int_vectors
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.frame_rate import join_frames
from kaldi_local.graphs import ACOUSTIC_SCALE, TRANSITION_SCALES
from kaldi_local.model import Hmm
from kaldi_local.runner import Command, In, stream

# Without pruning, an alignment fails only if the prompt has more states than frames. But its time
# then grows with frames x words, so long recordings get no more than a wide beam.
_NO_PRUNING, _MOST_UNPRUNED_FRAMES = 100_000, 30 * FRAMES_PER_SECOND
_WIDE_BEAM = 6400  # in log likelihood before scaling: some seconds of the wrong sounds


@dataclass(frozen=True)
class Found[Item]:
    """The best path for one item, as a transition id for each frame. None if there is no path."""

    item: Item
    alignment: np.ndarray | None


def align_command(
    hmm: Hmm,
    graphs: Iterable[Buffer],
    log_likelihoods: Iterable[Buffer],
    beam: float,
    acoustic_scale: float = ACOUSTIC_SCALE,
    retry_beam: float = _NO_PRUNING,
) -> Command:
    """The program that aligns two archives with the same rising keys."""
    return [
        "align-compiled-mapped",
        *TRANSITION_SCALES,
        f"--acoustic-scale={acoustic_scale}",
        f"--beam={beam}",
        f"--retry-beam={retry_beam}",
        hmm.model,
        In(graphs, "ark,s,cs:"),
        In(log_likelihoods, "ark:"),
        "ark,f:-",
    ]


def _search[Item](
    command: Callable[[Sequence[Item], Iterable[Buffer]], Command],
    items: Iterable[Item],
    log_likelihoods_of: Callable[[Item], np.ndarray],
) -> Iterator[Found[Item]]:
    """Give every item a result, in order, whether or not Kaldi writes one for it."""
    items, waiting = list(items), 0
    matrices = matrix_entries(enumerate(map(log_likelihoods_of, items)))
    if items:
        with stream(command(items, matrices), none_done_ok=True) as output:
            for answered, alignment in read_int_vectors(output):
                yield from (Found(item, None) for item in items[waiting:answered])
                yield Found(items[answered], alignment)
                waiting = answered + 1
    yield from (Found(item, None) for item in items[waiting:])


def align[Item](
    hmm: Hmm,
    items: Iterable[Item],
    graph_of: Callable[[Item], bytes],
    log_likelihoods_of: Callable[[Item], np.ndarray],
    beam: float,
    acoustic_scale: float = ACOUSTIC_SCALE,
) -> Iterator[Found[Item]]:
    """Align each item with its prompt's graph. A failure is tried again at a wider beam."""

    def command(retry_beam: float, batch: Sequence[Item], matrices: Iterable[Buffer]) -> Command:
        graphs = entries(enumerate(map(graph_of, batch)))
        return align_command(hmm, graphs, matrices, beam, acoustic_scale, retry_beam)

    # A process has one retry beam. So a long recording only keeps its place among the short ones,
    # and is then aligned by a process of its own.
    stand_in = np.zeros((1, int(hmm.pdf_of.max()) + 1), np.float32)
    is_long: deque[bool] = deque()

    def if_short(item: Item) -> np.ndarray:
        is_long.append(len(matrix := log_likelihoods_of(item)) > _MOST_UNPRUNED_FRAMES)
        return stand_in if is_long[-1] else matrix

    wide = partial(command, max(_WIDE_BEAM * acoustic_scale, 2 * beam))
    for found in _search(partial(command, max(_NO_PRUNING, 2 * beam)), items, if_short):
        yield from _search(wide, [found.item], log_likelihoods_of) if is_long.popleft() else [found]


def decode[Item](
    hmm: Hmm,
    loop: Path,
    items: Iterable[Item],
    log_likelihoods_of: Callable[[Item], np.ndarray],
    beam: float,
    max_active: int,
) -> Iterator[Found[Item]]:
    """Find each item's best path through a loop."""

    def command(_: Sequence[Item], matrices: Iterable[Buffer]) -> Command:
        return [
            "decode-faster-mapped",
            f"--acoustic-scale={ACOUSTIC_SCALE}",
            f"--beam={beam}",
            f"--max-active={max_active}",
            hmm.model,
            loop,
            In(matrices, "ark:"),
            "ark:/dev/null",
            "ark,f:-",
        ]

    return _search(command, items, log_likelihoods_of)


def decode_joined[Item](
    hmm: Hmm,
    loop: Path,
    items: Iterable[Item],
    log_likelihoods_of: Callable[[Item], np.ndarray],
    beam: float,
    max_active: int,
) -> Iterator[tuple[Item, np.ndarray]]:
    """The paths of `decode` at a variable frame rate. An item that has none is left out."""

    frames_of: dict[Item, np.ndarray] = {}

    def steps_of(item: Item) -> np.ndarray:
        steps, frames_of[item] = join_frames(log_likelihoods_of(item), hmm.silence_pdfs)
        return steps

    for found in decode(hmm, loop, items, steps_of, beam, max_active):
        frames = frames_of.pop(found.item)
        if found.alignment is not None:
            yield found.item, hmm.stretched(found.alignment, frames)


def successes(results: Iterable[Found[int]]) -> Iterator[tuple[int, np.ndarray]]:
    """The items that have a path, with their alignments."""
    return ((found.item, found.alignment) for found in results if found.alignment is not None)
