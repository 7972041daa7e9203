"""Train the frame classifier on Kaldi's alignments of the background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain, count

import numpy as np
from numpy.random import Generator

from promptsv.learning.augment import stretched
from promptsv.nnet.bands import BANDS, normalised
from promptsv.nnet.network import STRIDE, Weights, gradients, initial_weights, windows

BATCH_FRAMES = 3456  # on average
# A short prompt gives a rough estimate of the channel, so the network meets rough ones here.
_CHUNK_FRAMES = 300
_LEARNING_RATE, _RESUMED_RATE, _MOMENTUM, _WEIGHT_DECAY = 0.025, 0.01, 0.9, 0.05
_BATCHES_A_WHITENING = 50
_WARP, _PITCH_SHIFT = 0.08, 0.4
_BURST_REACH = (4, 35)  # frames to either side
_NOISE_DEPTH, _BURST_DEPTH = (1, 8), (0.5, 5)  # natural-log units below the loudest frame
_DRIFT_FRAMES, _DRIFT = 40, 0.8
_NARROW_BANDS = (22, 26)  # of wideband audio, these end at 3.2 to 4.3 kHz


@dataclass(frozen=True, eq=False)
class Labelled:
    """A recording and its degraded copies, which share one alignment."""

    speaker: str
    spectra: Sequence[np.ndarray]  # each [frames, 1 + BANDS], and then any pitch features
    pdfs: np.ndarray  # [frames]


@dataclass(frozen=True)
class Design:
    width: int
    depth: int  # layers that widen the context
    batches: int
    masked_bands: int  # at most this many neighbouring bands are hidden from each chunk
    tempi: tuple[float, float] = (-0.15, 0.15)  # how much faster a chunk may be played
    disturbed: bool = False  # whether chunks also get the faults of `_disturb`


def _distortion(masked_bands: int, rng: Generator) -> np.ndarray:
    """[BANDS, BANDS]: stretches the spectrum as another vocal tract would, and hides some bands."""
    bands = np.arange(BANDS)
    sources = (bands * (1 + rng.uniform(-_WARP, _WARP)) + rng.uniform(-0.5, 0.5)).clip(0, BANDS - 1)
    matrix = np.maximum(0, 1 - np.abs(bands[:, None] - sources)).astype(np.float32)
    first = rng.integers(BANDS)
    matrix[:, first : first + rng.integers(masked_bands + 1)] = 0
    return matrix


def _add_noise(spectrum: np.ndarray, levels: np.ndarray, rng: Generator) -> None:
    """Noise of any colour, whose `levels` [frames] are relative to the loudest frame."""
    colour = spectrum[:, 1:].mean(axis=1).max() + stretched(rng.normal(0, 1.3, 10), BANDS)
    noise = rng.random(spectrum.shape, np.float32) - 0.5
    noise += np.append(spectrum[:, 0].max() - 1, colour)
    noise += levels[:, None].astype(np.float32)
    np.log(np.exp(spectrum) + np.exp(noise), out=spectrum)  # several times as fast as logaddexp


def _disturb(spectrum: np.ndarray, rng: Generator) -> None:
    """What a visitor's microphone adds, each to a share of the chunks."""
    frames = len(spectrum)
    if rng.random() < 0.3:  # a moving head, or automatic gain
        spectrum += stretched(rng.normal(0, _DRIFT, 2 + frames // _DRIFT_FRAMES), frames)[:, None]
    if rng.random() < 0.35:  # a fan
        _add_noise(spectrum, np.full(frames, -rng.uniform(*_NOISE_DEPTH)), rng)
    if rng.random() < 0.4:  # a breath, a rustle or a bump, which swells and fades
        distance = np.abs(np.arange(frames) - rng.integers(frames)) / rng.uniform(*_BURST_REACH)
        _add_noise(spectrum, -5 * distance.clip(0, 1.5) ** 4 - rng.uniform(*_BURST_DEPTH), rng)
    if rng.random() < 0.1:  # a telephone
        spectrum[:, 1 + rng.integers(*_NARROW_BANDS) :] = 0


def _batches(
    recordings: Sequence[Labelled], design: Design, rng: Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Windows and their states [steps, STRIDE], epoch after epoch."""

    def varied(recording: Labelled, span: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frames = span[np.arange(0, len(span) - 0.5, 1 + rng.uniform(*design.tempi)).astype(int)]
        copy = int(rng.integers(len(recording.spectra)))
        spectrum = recording.spectra[copy][frames].astype(np.float32)
        if design.disturbed:
            _disturb(spectrum[:, : 1 + BANDS], rng)
        inputs = normalised(spectrum)
        inputs[:, :BANDS] = inputs[:, :BANDS] @ _distortion(design.masked_bands, rng)
        if inputs.shape[1] > BANDS:  # The pitch's mean depends on the few tones around it.
            inputs[:, BANDS + 1] += rng.normal(0, _PITCH_SHIFT)
        return inputs, recording.pdfs[frames]

    chunks = [
        (own, span)
        for own in recordings
        for span in np.array_split(range(len(own.pdfs)), round(len(own.pdfs) / _CHUNK_FRAMES) or 1)
    ]
    order = chain.from_iterable(rng.permutation(len(chunks)) for _ in count())
    for batch in batched(order, round(BATCH_FRAMES / np.mean([len(span) for _, span in chunks]))):
        inputs, pdfs = map(np.concatenate, zip(*(varied(*chunks[n]) for n in batch), strict=True))
        steps = len(pdfs) // STRIDE
        yield windows(inputs)[:steps], pdfs[: steps * STRIDE].reshape(steps, STRIDE)


def _whitening(inputs: np.ndarray) -> np.ndarray:
    """The inverse of the damped second moments of a layer's inputs, and of its bias's."""
    inputs = np.pad(inputs, [(0, 0), (0, 1)], constant_values=1)
    moments = inputs.T @ inputs
    return np.linalg.inv(moments / moments.diagonal().mean() + np.eye(len(moments), dtype="f4"))


def train_network(
    recordings: Sequence[Labelled], states: int, design: Design, start: Weights | None = None
) -> Weights:
    """Natural gradient on the side of each layer's inputs, with momentum and steps of fixed size.

    From the weights of `start`, training goes on at a lower rate.
    """
    rng, bands = np.random.default_rng(0), recordings[0].spectra[0].shape[1] - 1
    peak = _RESUMED_RATE if start else _LEARNING_RATE
    start = start or initial_weights(bands, design.width, design.depth, states, rng)
    weights, momenta = [matrix.copy() for matrix in start], list(map(np.zeros_like, start))
    for step, batch in zip(range(design.batches), _batches(recordings, design, rng), strict=False):
        found, inputs = gradients(weights, *batch)
        if step % _BATCHES_A_WHITENING == 0 or step == 8:  # The first steps change the most.
            whitenings = list(map(_whitening, inputs))
        rate = peak * min((step + 1) / 10, 1 - step / design.batches)
        layers = zip(weights, found, momenta, whitenings, strict=True)
        for matrix, gradient, momentum, whitening in layers:
            momentum *= _MOMENTUM
            momentum += gradient
            direction = whitening @ (gradient + _MOMENTUM * momentum)
            matrix *= 1 - rate * _WEIGHT_DECAY
            matrix -= rate * design.width**0.5 / (np.linalg.norm(direction) + 1e-12) * direction
    return weights
