"""Train the frame classifier on Kaldi's alignments of the background."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from promptsv.nnet.bands import BANDS, normalised
from promptsv.nnet.network import STRIDE, Weights, gradients, initial_weights, windows

_CHUNK_STEPS = 48
_CHUNKS_A_BATCH = 24
BATCH_FRAMES = _CHUNK_STEPS * _CHUNKS_A_BATCH * STRIDE
_LEARNING_RATE = 0.025
_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.05
# Odd polynomials that, applied in turn, carry every value from 0.001 to 1 towards one.
_NEWTON_SCHULZ = (
    (8.287, -23.596, 17.300),
    (4.107, -2.948, 0.545),
    (3.949, -2.909, 0.552),
    (3.318, -2.488, 0.510),
)
_WARP, _STRETCH = 0.08, 0.15


@dataclass(frozen=True, eq=False)
class Labelled:
    """A recording and its degraded copies, which share one alignment."""

    speaker: str
    spectra: Sequence[np.ndarray]  # each [frames, 1 + BANDS], from `log_spectrum`
    pdfs: np.ndarray  # [frames]


@dataclass(frozen=True)
class Design:
    width: int
    depth: int  # layers that widen the context
    batches: int
    masked_bands: int  # at most this many neighbouring bands are hidden from each chunk


def _distortion(masked_bands: int, rng: np.random.Generator) -> np.ndarray:
    """[BANDS, BANDS]: stretches the spectrum as another vocal tract would, and hides some bands."""
    bands = np.arange(BANDS)
    sources = (bands * (1 + rng.uniform(-_WARP, _WARP)) + rng.uniform(-0.5, 0.5)).clip(0, BANDS - 1)
    matrix = np.maximum(0, 1 - np.abs(bands[:, None] - sources)).astype(np.float32)
    first = rng.integers(BANDS)
    matrix[:, first : first + rng.integers(masked_bands + 1)] = 0
    return matrix


def _chunk(
    recording: Labelled, masked_bands: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A random stretch of a random copy, at another tempo: its bands and its states."""
    spectrum = recording.spectra[int(rng.integers(len(recording.spectra)))]
    offsets = np.arange(_CHUNK_STEPS * STRIDE) * (1 + rng.uniform(-_STRETCH, _STRETCH))
    start = rng.uniform(-offsets[-1] / 4, max(0, len(spectrum) - 0.75 * offsets[-1]))
    frames = (start + offsets).astype(int).clip(0, len(spectrum) - 1)
    # A short prompt gives a rough estimate of the channel, so the network meets rough ones here.
    first = max(0, frames[0] - rng.integers(50, 300))
    bands = normalised(spectrum[first : frames[-1] + rng.integers(50, 300)].astype(np.float32))
    return bands[frames - first] @ _distortion(masked_bands, rng), recording.pdfs[frames]


def _orthogonalised(matrix: np.ndarray) -> np.ndarray:
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    result = matrix / (np.linalg.norm(matrix) + 1e-12)
    for constant, linear, quadratic in _NEWTON_SCHULZ:
        gram = result @ result.T
        polynomial = linear * gram + quadratic * (gram @ gram)
        polynomial.flat[:: len(gram) + 1] += constant
        result = polynomial @ result
    return result


def train_network(recordings: Sequence[Labelled], states: int, design: Design) -> Weights:
    """Momentum with orthogonalised updates (Muon), which gets several times as far as Adam here."""
    rng, batches = np.random.default_rng(0), design.batches
    weights = initial_weights(BANDS, design.width, design.depth, states, rng)
    momenta = [np.zeros_like(matrix) for matrix in weights]
    lengths = np.array([len(recording.pdfs) for recording in recordings])
    drawn = rng.choice(len(recordings), (batches, _CHUNKS_A_BATCH), p=lengths / lengths.sum())
    for step, batch in enumerate(drawn):
        chunks = [_chunk(recordings[n], design.masked_bands, rng) for n in batch]
        bands, pdfs = map(np.concatenate, zip(*chunks, strict=True))
        rate = _LEARNING_RATE * min(1, (step + 1) / 10, 1.5 * (1 - step / batches))
        found = gradients(weights, windows(bands), pdfs.reshape(-1, STRIDE))
        for matrix, gradient, momentum in zip(weights, found, momenta, strict=True):
            momentum *= _MOMENTUM
            momentum += gradient
            matrix *= 1 - rate * _WEIGHT_DECAY
            matrix -= rate * _orthogonalised(gradient + _MOMENTUM * momentum)
    return weights
