"""Sums over a mixture's Gaussians. It is compiled: import it only where it runs.

The library's exp and log would keep these loops from using vector instructions. The series that
stand in for them are good to 3e-6. Array expressions stay outside, as they are slow to compile.
"""

import numpy as np
from numba import njit

_F, _I = np.float32, np.int32
_LOG_2 = _F(np.log(2))
_ONE, _ROOT_HALF = _F(1).view(_I), _F(0.5**0.5).view(_I)
_MANTISSA_BITS = 23
# Single precision holds exp of the first. A sum beyond the second is made again the slow way.
_RANGE, _EXACT_RANGE = _F(75), _F(60)


@njit(cache=True, fastmath=True, inline="always")
def _exp(x: np.float32) -> np.float32:
    """As 2^k exp(r) with a small r."""
    x = min(max(x, -_RANGE), _RANGE)
    k = np.floor(x * (_F(1) / _LOG_2) + _F(0.5))
    r = x - k * _LOG_2
    series = _F(1 / 2) + r * (_F(1 / 6) + r * (_F(1 / 24) + r * _F(1 / 120)))
    return (_F(1) + r * (_F(1) + r * series)) * _I(_ONE + (_I(k) << _MANTISSA_BITS)).view(_F)


@njit(cache=True, fastmath=True, inline="always")
def _log(x: np.float32) -> np.float32:
    """For x > 0, as k log 2 + log m with m near one."""
    k = _I(_F(x).view(_I) - _ROOT_HALF) >> _MANTISSA_BITS
    m = _I(_F(x).view(_I) - (k << _MANTISSA_BITS)).view(_F)
    s = (m - _F(1)) / (m + _F(1))
    return _F(_I(k)) * _LOG_2 + s * (_F(2) + s * s * (_F(2 / 3) + s * s * _F(2 / 5)))


@njit(cache=True, fastmath=True, error_model="numpy")
def _mix(ratios: np.ndarray, rows: np.ndarray, log_posteriors: np.ndarray, out: np.ndarray) -> int:
    """Returns how many results are extreme."""
    for t in range(len(rows)):
        total = out[t]
        total[:] = 0
        for g in range(rows.shape[1]):
            row, weight = ratios[rows[t, g]], log_posteriors[t, g]
            for m in range(len(total)):
                total[m] += _exp(row[m] + weight)
    values, extremes = out.reshape(-1), 0
    for n in range(len(values)):
        values[n] = _log(values[n])
        extremes += abs(values[n]) > _EXACT_RANGE
    return extremes


def mix(ratios: np.ndarray, rows: np.ndarray, log_posteriors: np.ndarray, out: np.ndarray) -> None:
    """out[t] = log of the sum over g of exp(log_posteriors[t, g] + ratios[rows[t, g]])

    ratios [any, models], rows and log_posteriors [frames, gaussians], out [frames, models]
    """
    if _mix(ratios, rows, log_posteriors, out):
        t, m = np.nonzero(np.abs(out) > _EXACT_RANGE)
        out[t, m] = np.logaddexp.reduce(ratios[rows[t], m[:, None]] + log_posteriors[t], axis=1)


@njit(cache=True, fastmath=True, error_model="numpy")
def path_log_likelihoods(
    x: np.ndarray,
    pdfs: np.ndarray,
    offsets: np.ndarray,
    log_scales: np.ndarray,
    precisions: np.ndarray,
    means: np.ndarray,
) -> np.ndarray:
    """[frames] log P(x[t] | pdfs[t]) under one model. `log_scales` are the Gaussians' peaks."""
    along, joint = np.empty(len(pdfs)), np.empty(len(means), _F)
    for t in range(len(pdfs)):
        first, size = offsets[pdfs[t]], offsets[pdfs[t] + 1] - offsets[pdfs[t]]
        frame, peak, mixed = x[t], _F(-1e30), _F(0)
        for g in range(size):
            mean, precision, distance = means[first + g], precisions[first + g], _F(0)
            for d in range(len(frame)):
                distance += precision[d] * (frame[d] - mean[d]) * (frame[d] - mean[d])
            joint[g] = log_scales[first + g] - _F(0.5) * distance
            peak = max(peak, joint[g])
        for g in range(size):
            mixed += _exp(joint[g] - peak)
        along[t] = peak + _log(mixed)
    return along
