"""A variable frame rate for free decoding: frames that would share a state become one step."""

import numpy as np

_QUIET_GAP = 3  # A frame is quiet if silence comes this close to its best log likelihood.
_STEADY_LOSS = 1  # Two frames are steady if their best shared state loses no more than this.
_MOST_QUIET_FRAMES, _MOST_STEADY_FRAMES = 6, 2
_LEAST_FRAMES = 100  # A shorter recording may need every frame to get through a unit.


def join_frames(log_likelihoods: np.ndarray, silence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[frames, pdfs] -> the sums of each step's frames [steps, pdfs], and their numbers [steps]."""
    frames = len(log_likelihoods)
    if frames < _LEAST_FRAMES:
        return log_likelihoods, np.ones(frames, int)
    best = log_likelihoods.max(axis=1)
    is_quiet = log_likelihoods[:, silence].max(axis=1) > best - _QUIET_GAP
    shared = (log_likelihoods[1:] + log_likelihoods[:-1]).max(axis=1)
    goes_on = is_quiet[1:] & is_quiet[:-1] | (shared >= best[1:] + best[:-1] - _STEADY_LOSS)
    runs = np.flatnonzero(np.append(True, ~goes_on))
    place = np.arange(frames) - runs.repeat(np.diff(runs, append=frames))
    most = np.where(is_quiet, _MOST_QUIET_FRAMES, _MOST_STEADY_FRAMES)
    starts = np.flatnonzero(place % most == 0)
    lengths, sums = np.diff(starts, append=frames), log_likelihoods[starts]
    for later in range(1, lengths.max()):  # several times as fast as np.add.reduceat
        sums[lengths > later] += log_likelihoods[starts[lengths > later] + later]
    return sums, lengths
