"""The forward algorithm on a lattice. It is compiled, so import it only where it runs."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath={"reassoc", "contract"})
def forward(
    source: np.ndarray,
    target: np.ndarray,
    graph_cost: np.ndarray,
    offsets: np.ndarray,
    cells: np.ndarray,
    background: np.ndarray,
    ratios: np.ndarray,
    scale: float,
) -> np.ndarray:
    """log alpha of the last node, equations 4 to 6: for each speaker model, then the background.

    Arc a passes through cells[offsets[a] : offsets[a + 1]], each a (frame, state) with its log
    likelihood in `background` [cells] and the speakers' gains over it in `ratios` [cells, models].
    """
    models = ratios.shape[1]
    alpha = np.empty((target.max() + 1, models + 1))
    reached = np.zeros(len(alpha), np.bool_)
    alpha[source[0]] = 0
    gains = np.empty(models + 1, np.float32)
    for arc in range(len(source)):
        gains[:] = 0
        acoustic = 0.0
        for step in range(offsets[arc], offsets[arc + 1]):
            acoustic += background[cells[step]]
            row = ratios[cells[step]]
            for model in range(models):
                gains[model] += row[model]
        shared = scale * acoustic - graph_cost[arc]
        before, after = alpha[source[arc]], alpha[target[arc]]
        if reached[target[arc]]:
            for model in range(models + 1):
                arriving = before[model] + shared + scale * gains[model]
                apart = np.float32(abs(arriving - after[model]))
                after[model] = max(arriving, after[model]) + np.log(np.float32(1) + np.exp(-apart))
        else:
            reached[target[arc]] = True
            for model in range(models + 1):
                after[model] = before[model] + shared + scale * gains[model]
    return alpha[-1].copy()


@njit(cache=True)
def distinct_cells(pdfs: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, ...]:
    """The pdf and frame of each distinct pair, and each given pair's place among those."""
    cell_pdfs, cell_frames, cells = np.empty_like(pdfs), np.empty_like(pdfs), np.empty_like(pdfs)
    # A frame has few cells, so they are chained from its latest one.
    latest, earlier = np.full(frames.max() + 1, -1, np.int32), np.empty_like(pdfs)
    count = 0
    for step in range(len(pdfs)):
        cell = latest[frames[step]]
        while cell >= 0 and cell_pdfs[cell] != pdfs[step]:
            cell = earlier[cell]
        if cell < 0:
            cell, count = count, count + 1
            cell_pdfs[cell], cell_frames[cell] = pdfs[step], frames[step]
            earlier[cell], latest[frames[step]] = latest[frames[step]], cell
        cells[step] = cell
    return cell_pdfs[:count].copy(), cell_frames[:count].copy(), cells
