"""Keep the `gmm-global-*` programs to each frame's best Gaussians."""

import io

import numpy as np

from kaldi_local.archives import SIZED_INT, key_bytes, matrix_entries, read_exactly, read_keys
from kaldi_local.runner import In, run

_FRAMES_AN_ENTRY = 1000
_SELECTED_GAUSSIANS = 6


def frame_archive(frames: np.ndarray) -> In:
    """For one program to read."""
    starts = range(0, len(frames), _FRAMES_AN_ENTRY)
    return In(matrix_entries((s, frames[s : s + _FRAMES_AN_ENTRY]) for s in starts), "ark:")


def best_gaussians(model: In, features: In, count: int) -> In:
    """The `--gselect` option, with each frame's Gaussians in rising order.

    Kaldi lists them by likelihood, but then takes any list whose ends are `count` - 1 apart for
    a range of Gaussians.
    """
    output, chunks = io.BytesIO(run(["gmm-gselect", f"--n={count}", model, features, "ark:-"])), []
    for key in read_keys(output):
        header = read_exactly(output, 7)
        size = int.from_bytes(header[3:], "little") * (1 + count) * SIZED_INT.itemsize
        lists = np.frombuffer(read_exactly(output, size), SIZED_INT).reshape(-1, 1 + count).copy()
        lists["value"][:, 1:].sort(axis=1)
        chunks += [key_bytes(key), header, lists.tobytes()]
    return In(chunks, "--gselect=ark,s,cs:")


def training_selection(model: In, gaussians: int, frames: np.ndarray) -> In:
    return best_gaussians(model, frame_archive(frames), min(_SELECTED_GAUSSIANS, gaussians))
