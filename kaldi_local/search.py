"""Forced alignment and free decoding by Kaldi, on state likelihoods that are streamed to it.

A path has a transition id for each frame. An item that has no path is left out of the results.
"""

from collections.abc import Buffer, Callable, Iterable, Iterator, Mapping

import numpy as np

from kaldi_local.archives import entries, matrix_entries, read_int_vectors
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.frame_rate import join_frames
from kaldi_local.graphs import ACOUSTIC_SCALE, TRANSITION_SCALES, graph_pdfs
from kaldi_local.model import Hmm
from kaldi_local.runner import Command, In, stream

# Without pruning, an alignment fails only if the prompt has more states than frames. But its time
# then grows with frames x words, so long recordings get no more than a wide beam.
_NO_PRUNING, _MOST_UNPRUNED_FRAMES = 100_000, 30 * FRAMES_PER_SECOND
_WIDE_BEAM = 6400  # in log likelihood before scaling: some seconds of the wrong sounds

type Paths[Item] = Iterator[tuple[Item, np.ndarray]]


def align_command(
    hmm: Hmm,
    graphs: Iterable[Buffer],
    log_likelihoods: Iterable[Buffer],
    beam: float,
    acoustic_scale: float = ACOUSTIC_SCALE,
    retry_beam: float = _NO_PRUNING,
) -> Command:
    """The program that aligns two archives with rising keys."""
    return [
        "align-compiled-mapped",
        *TRANSITION_SCALES,
        f"--acoustic-scale={acoustic_scale}",
        f"--beam={beam}",
        f"--retry-beam={max(retry_beam, 2 * beam)}",
        hmm.model,
        In(graphs, "ark,s,cs:"),
        In(log_likelihoods, "ark:"),
        "ark,f:-",
    ]


def _paths(command: Command) -> Paths[int]:
    with stream(command, none_done_ok=True) as output:
        yield from read_int_vectors(output)


def align[Item](
    hmm: Hmm,
    items: Iterable[Item],
    graph_of: Callable[[Item], Buffer],
    log_likelihoods_of: Callable[[Item], np.ndarray],
    beam: float,
    acoustic_scale: float = ACOUSTIC_SCALE,
) -> Paths[Item]:
    """Align each item with its prompt's graph, in order, but long recordings last.

    A failure is tried again at a wider beam.
    """
    items, long = list(items), list[Item]()

    def short() -> Iterator[tuple[int, np.ndarray]]:
        for number, item in enumerate(items):
            if len(matrix := log_likelihoods_of(item)) > _MOST_UNPRUNED_FRAMES:
                long.append(item)
            else:
                yield number, matrix

    for own, matrices, retry_beam in (
        (items, short(), _NO_PRUNING),
        (long, enumerate(map(log_likelihoods_of, long)), _WIDE_BEAM * acoustic_scale),
    ):
        if own:
            archives = entries(enumerate(map(graph_of, own))), matrix_entries(matrices)
            command = align_command(hmm, *archives, beam, acoustic_scale, retry_beam)
            yield from ((own[number], path) for number, path in _paths(command))


def align_transcripts(
    hmm: Hmm, graphs: Mapping[int, Buffer], features_of: Callable[[int], np.ndarray], beam: float
) -> dict[int, np.ndarray]:
    """A recording with one text needs only the likelihoods of that text's states."""

    def log_likelihoods(key: int) -> np.ndarray:
        return hmm.gaussians.log_likelihoods(features_of(key), graph_pdfs(hmm, graphs[key]))

    return dict(sorted(align(hmm, graphs, graphs.__getitem__, log_likelihoods, beam)))


def decode(
    hmm: Hmm,
    loop: bytes,
    log_likelihoods: Iterable[tuple[int, np.ndarray]],
    beam: float,
    max_active: int,
) -> Paths[int]:
    """Each recording's best path through a loop, searched at a variable frame rate."""
    frames_of: dict[int, np.ndarray] = {}

    def steps() -> Iterator[tuple[int, np.ndarray]]:
        for key, matrix in log_likelihoods:
            sums, frames_of[key] = join_frames(matrix, hmm.silence_pdfs)
            yield key, sums

    options = f"--acoustic-scale={ACOUSTIC_SCALE}", f"--beam={beam}", f"--max-active={max_active}"
    inputs = hmm.model, In([loop]), In(matrix_entries(steps()), "ark:")
    paths = _paths(["decode-faster-mapped", *options, *inputs, "ark:/dev/null", "ark,f:-"])
    return ((key, hmm.stretched(path, frames_of.pop(key))) for key, path in paths)
