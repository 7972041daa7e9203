"""Degraded copies of background speech, from which models learn what is channel and not voice.

A copy passes through a random room, microphone, noise, noise suppressor and amplifier, each of
which may be left out. It keeps its original's length and timing, so the two share an alignment.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

COPIES = 2  # of each background recording
_LONGEST_ECHO_SECONDS = 0.4
_RESPONSE_POINTS = 1024
_NOISE_PERIOD = 1 << 14  # samples: longer than any model hears at once
_CODEC_HOP, _ENVELOPE_BINS = 128, 5
_SUPPRESSOR_HOP, _GATE_SECONDS = 256, 0.01


def degraded_copy(samples: np.ndarray, rate: int, key: int, copy: int) -> np.ndarray:
    """Copy 1 to COPIES of the recording with this key, the same every time. Copy 0 is itself."""
    return degrade(samples, rate, np.random.default_rng([key, copy])) if copy else samples


def degrade(samples: np.ndarray, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Mono samples as another device in another place might have recorded them, with peak 1."""
    # Circular convolution needs room for the echo; few distinct sizes keep the FFT's plans cached.
    size = _fast_size(len(samples) + int(_LONGEST_ECHO_SECONDS * rate))
    spectrum = np.fft.rfft(samples.astype(np.float32), size)
    if rng.random() < 0.65:
        spectrum *= np.fft.rfft(_room_response(rate, rng), size)
    gain = _microphone_gain(rate, rng) * (_muffling(rate, rng) if rng.random() < 0.15 else 1)
    spectrum *= _on_bins(gain, len(spectrum))
    result = np.fft.irfft(spectrum, size)[: len(samples)]
    if rng.random() < 0.8:
        noise = _noise(len(samples), rate, rng)
        result += noise * (_level(result) / _level(noise) * _amplitude(-rng.uniform(8, 32)))
    if rng.random() < 0.25:
        result = _gated(result, rate, rng) if rng.random() < 0.6 else _suppressed(result, rng)
    if rng.random() < 0.15:
        result = np.tanh(result * (rng.uniform(1, 4) / _peak(result)))
    if rng.random() < 0.25:
        spectrum = np.fft.rfft(result, size)
        spectrum *= _on_bins(_band_gain(rate, rng), len(spectrum))
        result = np.fft.irfft(spectrum, size)[: len(samples)]
    return (result / _peak(result)).astype(np.float32)


def telephone_line(samples: np.ndarray, rate: int, rng: np.random.Generator | None) -> np.ndarray:
    """The telephone band and a low-rate codec's noise. Without `rng`, a typical line."""
    low, high, snr = rng.uniform((0, 3200, 5), (300, 3700, 22)) if rng else (200, 3400, 10)
    size = _fast_size(len(samples) + rate // 10)
    gain = np.interp(_frequencies(rate), [low - 50, low + 100, high, high + 300], [0, 1, 1, 0])
    spectrum = np.fft.rfft(samples.astype(np.float32), size)
    passed = np.fft.irfft(spectrum * _on_bins(gain, len(spectrum)), size)[: len(samples)]
    return passed + _codec_noise(passed, rng or np.random.default_rng(0)) * _amplitude(-float(snr))


def _filtered(
    samples: np.ndarray, hop: int, change: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """The samples whose short-time spectra [frames, hop + 1] are changed so."""
    window = np.sqrt(np.hanning(2 * hop + 1)[:-1], dtype=np.float32)
    frames = sliding_window_view(np.pad(samples, (hop, 2 * hop)), 2 * hop)[::hop]
    frames = np.fft.irfft(change(np.fft.rfft(frames * window))) * window
    return (frames[1:, :hop] + frames[:-1, hop:]).ravel()[: len(samples)]


def _codec_noise(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise that follows the speech's spectral envelope, as a linear-predictive codec leaves it."""
    bins = np.arange(_CODEC_HOP + 1, dtype=np.float32)
    smoothing = (1 + ((bins[:, None] - bins) / _ENVELOPE_BINS) ** 2) ** -1.5

    def noise(spectra: np.ndarray) -> np.ndarray:
        envelope = np.abs(spectra) ** 2 @ (smoothing / smoothing.sum(axis=0))
        return _white((len(spectra), len(bins)), rng) * np.sqrt(envelope)

    return _filtered(samples, _CODEC_HOP, noise)


def _suppressed(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spectral subtraction, as in browsers and audio editors."""
    strength, least_gain = rng.uniform(1, 6), rng.uniform(0.02, 0.3)

    def subtracted(spectra: np.ndarray) -> np.ndarray:
        power = np.abs(spectra) ** 2 + 1e-20
        energy = power.sum(axis=1)
        noise = power[energy <= np.quantile(energy, 0.15)].mean(axis=0)
        return spectra * np.maximum(1 - strength * noise / power, least_gain)

    return _filtered(samples, _SUPPRESSOR_HOP, subtracted)


def _gated(samples: np.ndarray, rate: int, rng: np.random.Generator) -> np.ndarray:
    """A noise gate, which silences the pauses, or a compressor, which evens out the speech."""
    step = int(_GATE_SECONDS * rate)
    power = np.square(np.pad(samples, (step, step + -len(samples) % step))).reshape(-1, step)
    level = 10 * np.log10(np.convolve(power.mean(axis=1), np.ones(3) / 3, "valid") + 1e-20)
    quiet, loud = np.quantile(level, [0.1, 0.95])
    if rng.random() < 0.6:
        opening = quiet + rng.uniform(0.15, 0.5) * (loud - quiet)
        decibels = ((level - opening) * rng.uniform(1, 4)).clip(-rng.uniform(15, 60), 0)
    else:
        decibels = np.minimum(loud - rng.uniform(10, 25) - level, 0) * rng.uniform(0.3, 0.8)
    return samples * _on_bins(_amplitude(decibels), len(samples))


def _room_response(rate: int, rng: np.random.Generator) -> np.ndarray:
    """The direct sound, then reflections that arrive ever more densely and lose their treble."""
    length = int(_LONGEST_ECHO_SECONDS * rate)
    delays = np.concatenate([rng.uniform(0.002, 0.04, 8), 0.02 + 0.38 * rng.random(1500) ** 0.6])
    gains = rng.normal(size=len(delays)) * _amplitude(-60 * delays / rng.uniform(0.12, 0.8))
    gains[:8] *= 2
    echo = np.bincount((delays * rate).astype(int), gains, length)
    absorption = rng.uniform(0, 0.25)
    echo = np.convolve(echo, [absorption, 1 - 2 * absorption, absorption], "same")
    echo *= _amplitude(-rng.uniform(0, 14)) / np.linalg.norm(echo)
    echo[0] = 1
    return echo.astype(np.float32)


def _microphone_gain(rate: int, rng: np.random.Generator) -> np.ndarray:
    """A tilt, a bass roll-off, and resonances and dips from broad to narrow."""
    hertz = _frequencies(rate)
    octaves = np.log2(hertz / 1000)
    centres = np.log2(rng.uniform(0.3, np.sqrt(rate / 2000), (6, 1)) ** 2)
    widths = 2 ** rng.uniform(-3, 0.5, (6, 1))
    resonances = rng.normal(0, 5, 6) @ (1 / (1 + ((octaves - centres) / widths) ** 2))
    bass = 1 / np.sqrt(1 + (rng.uniform(20, 200) / hertz) ** 4)
    return bass * _amplitude(resonances + rng.normal(0, 1.5) * octaves)


def _muffling(rate: int, rng: np.random.Generator) -> np.ndarray:
    """A microphone that is covered or turned away, so that the treble sinks into the noise."""
    shelf = 1 / (1 + (rng.uniform(1200, 5000) / _frequencies(rate)) ** rng.uniform(2, 6))
    return _amplitude(-rng.uniform(8, 30) * shelf)


def _band_gain(rate: int, rng: np.random.Generator) -> np.ndarray:
    """A transmission line's pass band, as Butterworth edges."""
    hertz = _frequencies(rate)
    low, high = rng.uniform(50, 400), rng.uniform(3000, min(6000, rate / 2))
    return 1 / np.sqrt((1 + (low / hertz) ** 10) * (1 + (hertz / high) ** 60))


def _noise(size: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Noise between white and brown with resonances of its own, steady or coming and going."""
    colour = (_frequencies(rate) + 100) ** -rng.uniform(0, 1) * _microphone_gain(rate, rng)
    white = _white((_NOISE_PERIOD // 2 + 1,), rng)
    noise = np.resize(np.fft.irfft(white * _on_bins(colour, len(white))), size)
    if rng.random() < 0.4:
        swells = 2 + int(size / rate * rng.uniform(1, 8))
        noise *= _on_bins(_amplitude(rng.normal(0, 5, swells)), size)
    return noise


def _white(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Spectra of white noise. Uniform numbers are quick to draw, and Gaussian once transformed."""
    return ((rng.random((*shape, 2), np.float32) - 0.5) * 12**0.5).view(np.complex64)[..., 0]


def _frequencies(rate: int) -> np.ndarray:
    return np.linspace(1, rate / 2, _RESPONSE_POINTS)


def _on_bins(curve: np.ndarray, bins: int) -> np.ndarray:
    """A curve at so many even steps."""
    return np.interp(np.arange(bins), np.linspace(0, bins - 1, len(curve)), curve).astype("f4")


def _fast_size(least: int) -> int:
    """The smallest power of two, or 5/8 or 3/4 of one, that holds `least` samples."""
    power = 1 << (least - 1).bit_length()
    return next(size for size in (power // 8 * 5, power // 4 * 3, power) if size >= least)


def _amplitude[T: (float, np.ndarray)](decibels: T) -> T:
    return 10 ** (decibels / 20)


def _level(samples: np.ndarray) -> float:
    return max(float(samples @ samples / len(samples)) ** 0.5, 1e-20)


def _peak(samples: np.ndarray) -> float:
    return max(float(np.abs(samples).max()), 1e-20)
