"""The log likelihood of one model along one path of states."""

from collections.abc import Callable, Iterable

import numpy as np

from kaldi_local.model import Hmm
from promptsv.unscorable import Unscorable

# All zero where there is no path.
PATH_SUMS = np.dtype([("voiced", "f8"), ("all", "f8"), ("voiced_frames", "i4"), ("frames", "i4")])
# The speaker's own alignment of a trial, under the speaker's and the background model.
SD_PATH = np.dtype([("speaker", PATH_SUMS), ("background", PATH_SUMS)])


def path_sums(
    hmm: Hmm, alignment: np.ndarray, log_likelihoods: np.ndarray
) -> tuple[float, float, int, int]:
    """One `PATH_SUMS`. Transition probabilities take no part."""
    along = log_likelihoods[np.arange(len(alignment)), hmm.pdf_of[alignment]].astype(np.float64)
    voiced = along[hmm.is_voiced[alignment]]
    return voiced.sum(), along.sum(), len(voiced), len(along)


def all_path_sums(
    hmm: Hmm,
    alignments: Iterable[tuple[int, np.ndarray]],
    log_likelihoods_of: Callable[[int], np.ndarray],
    count: int,
) -> np.ndarray:
    """[count] `PATH_SUMS`, by the alignments' keys."""
    sums = np.zeros(count, PATH_SUMS)
    for key, alignment in alignments:
        sums[key] = path_sums(hmm, alignment, log_likelihoods_of(key))
    return sums


def average_log_likelihood(sums: np.ndarray, keep_silence: bool) -> np.ndarray:
    """log P(X | model), equation 3 of the HMM paper: the mean over the path's voiced frames."""
    total, frames = ("all", "frames") if keep_silence else ("voiced", "voiced_frames")
    return sums[total] / np.maximum(sums[frames], 1)


def unscorable_of(sums: np.ndarray, missing: Unscorable = Unscorable.NOT_ALIGNED) -> np.ndarray:
    reasons = [sums["frames"] == 0, sums["voiced_frames"] == 0]
    return np.select(reasons, [missing, Unscorable.NO_VOICED_FRAME]).astype(np.int8)


def first_unscorable(*rejections: np.ndarray) -> np.ndarray:
    return np.select([unscorable != 0 for unscorable in rejections], rejections)
