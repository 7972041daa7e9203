"""The forward algorithm on a lattice. It is compiled, so import it only where it runs.

It is written in loops, since numba takes seconds to compile an array expression.
"""

import math

import numpy as np
from numba import njit

_IMPOSSIBLE = np.float32(-1e30)


@njit(cache=True, fastmath=True, inline="always")
def _viterbi(
    spans: np.ndarray, cells: np.ndarray, likelihoods: np.ndarray, best: np.ndarray
) -> np.ndarray:
    """log P(m | n) of equation 5: each model's best way through one arc's states. -> [models]

    `best` [frames + 2, models] is scratch. Row t has the best score of the frames before t.
    """
    staying, step = best[-1], 0
    best[spans[0, 0] : spans[-1, 1] + 1] = _IMPOSSIBLE
    best[spans[0, 0]] = 0
    for state in range(len(spans)):
        staying[:] = _IMPOSSIBLE
        for frame in range(spans[state, 0], spans[state, 1]):
            entering, own = best[frame], likelihoods[cells[step]]
            for model in range(len(own)):
                so_far = max(entering[model], staying[model])
                entering[model], staying[model] = staying[model], so_far + own[model]
            step += 1
        for model in range(len(staying)):
            best[spans[state, 1], model] = staying[model]
    return staying


@njit(cache=True, fastmath={"reassoc", "contract", "nnan", "nsz"})
def forward(
    source: np.ndarray,
    target: np.ndarray,
    graph_cost: np.ndarray,
    offsets: np.ndarray,
    spans: np.ndarray,
    cells: np.ndarray,
    likelihoods: np.ndarray,
    scale: float,
    nodes: int,
    frames: int,
) -> np.ndarray:
    """log alpha of the last node for each model, equations 4 to 6.

    Arc a has the states offsets[a] to offsets[a + 1]. A state may take the frames of its row of
    `spans`, and `cells` has, for each of those in turn, its row of `likelihoods` [any, models].
    """
    models, step = likelihoods.shape[1], 0
    alpha, scratch = np.empty((nodes, models)), np.empty((frames + 2, models), np.float32)
    alpha[:] = _IMPOSSIBLE
    alpha[source[0]] = 0
    for arc in range(len(source)):
        own = spans[offsets[arc] : offsets[arc + 1]]
        acoustic = _viterbi(own, cells[step:], likelihoods, scratch) if len(own) else scratch[0]
        for state in range(len(own)):
            step += own[state, 1] - own[state, 0]
        before, after = alpha[source[arc]], alpha[target[arc]]
        for model in range(models):
            arriving = (
                before[model] - graph_cost[arc] + (scale * acoustic[model] if len(own) else 0)
            )
            low, high = min(arriving, after[model]), max(arriving, after[model])
            after[model] = high + math.log1p(math.exp(low - high))
    return alpha[-1]


@njit(cache=True)
def distinct_cells(
    pdfs: np.ndarray, spans: np.ndarray, steps: int, frames: int
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of a state's pdf and a frame of its span, and each pair's place there.

    -> [pairs, 2], and [steps], which is the sum of the spans
    """
    found, cells = np.empty((steps, 3), np.int32), np.empty(steps, np.int32)
    # A frame has few cells, so they are chained from its latest one, by their third number.
    latest, count, step = np.empty(frames, np.int32), 0, 0
    latest[:] = -1
    for state in range(len(pdfs)):
        for frame in range(spans[state, 0], spans[state, 1]):
            cell = latest[frame]
            while cell >= 0 and found[cell, 0] != pdfs[state]:
                cell = found[cell, 2]
            if cell < 0:
                cell, count = count, count + 1
                found[cell, 0], found[cell, 1], found[cell, 2] = pdfs[state], frame, latest[frame]
                latest[frame] = cell
            cells[step], step = cell, step + 1
    return found[:count, :2], cells
