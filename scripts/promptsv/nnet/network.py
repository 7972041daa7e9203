"""A small time-delay network that gives the posterior of each HMM state, every third frame."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRIDE = 3
WINDOW = 9
_DILATIONS = (1, 1, 2, 3, 1, 2)  # a shallower network has the first few

# Each layer's weights, with the bias as the last row: input, one for each dilation, output.
type Weights = Sequence[np.ndarray]


def initial_weights(
    bands: int, width: int, depth: int, states: int, rng: np.random.Generator
) -> Weights:
    inputs = [WINDOW * bands, *[3 * width] * depth, width]
    outputs = [width] * (len(inputs) - 1) + [states]
    return [
        rng.standard_normal((rows + 1, columns), np.float32) * np.float32(0.7 / rows**0.5)
        for rows, columns in zip(inputs, outputs, strict=True)
    ]


def windows(bands: np.ndarray) -> np.ndarray:
    """Each group of STRIDE frames with its neighbours. [frames, b] -> [frames / STRIDE, 9 b]"""
    frames = np.arange(-STRIDE, len(bands) + 2 * STRIDE - 1).clip(0, len(bands) - 1)
    width = bands.shape[1]
    return sliding_window_view(bands[frames].ravel(), WINDOW * width)[:: STRIDE * width]


def _with_context(hidden: np.ndarray, dilation: int) -> np.ndarray:
    width = hidden.shape[1]
    spliced = np.empty((len(hidden), 3 * width), np.float32)
    spliced[:dilation, :width] = spliced[-dilation:, 2 * width :] = 0
    spliced[dilation:, :width] = hidden[:-dilation]
    spliced[:, width : 2 * width] = hidden
    spliced[:-dilation, 2 * width :] = hidden[dilation:]
    return spliced


def _logits(weights: Weights, x: np.ndarray) -> tuple[np.ndarray, list[tuple[np.ndarray, ...]]]:
    """[steps, states] with a maximum of zero, and each layer's input and output."""
    trace: list[tuple[np.ndarray, ...]] = []

    def layer(matrix: np.ndarray, given: np.ndarray) -> np.ndarray:
        output = given @ matrix[:-1]
        output += matrix[-1]
        trace.append((given, output))
        return output

    hidden = np.maximum(layer(weights[0], np.ascontiguousarray(x)), 0)
    for matrix, dilation in zip(weights[1:-1], _DILATIONS, strict=False):
        hidden += np.maximum(layer(matrix, _with_context(hidden, dilation)), 0)
    logits = layer(weights[-1], hidden)
    logits -= logits.max(axis=1, keepdims=True)
    return logits, trace


def forward(weights: Weights, x: np.ndarray) -> np.ndarray:
    """Log posteriors [steps, states]"""
    logits, _ = _logits(weights, x)
    return logits - np.log(probabilities(logits).sum(axis=1, keepdims=True))


def probabilities(logs: np.ndarray) -> np.ndarray:
    """Never so small as to be denormal numbers, which are slow."""
    result = np.maximum(logs, -30)
    return np.exp(result, out=result)


def gradients(weights: Weights, x: np.ndarray, labels: np.ndarray) -> tuple[Weights, Weights]:
    """Of the mean cross entropy, and each layer's input. `labels` [steps, STRIDE] are states."""
    logits, trace = _logits(weights, x)
    error = probabilities(logits)
    error *= 1 / (len(x) * np.einsum("ts->t", error)[:, None])
    for column in labels.T:
        error[np.arange(len(x)), column] -= 1 / (STRIDE * len(x))

    def gradient(layer: int, delta: np.ndarray) -> np.ndarray:
        result = np.empty_like(weights[layer])
        np.matmul(trace[layer][0].T, delta, out=result[:-1])
        result[-1] = np.einsum("ts->s", delta)
        return result

    found = [gradient(-1, error)]
    error = error @ weights[-1][:-1].T
    for layer, dilation in reversed(list(enumerate(_DILATIONS[: len(weights) - 2], 1))):
        delta = error * (trace[layer][1] > 0)
        found.append(gradient(layer, delta))
        before, own, after = np.hsplit(delta @ weights[layer][:-1].T, 3)
        error += own
        error[:-dilation] += before[dilation:]
        error[dilation:] += after[:-dilation]
    found.append(gradient(0, error * (trace[0][1] > 0)))
    return found[::-1], [given for given, _ in trace]
