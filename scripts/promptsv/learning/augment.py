"""Degraded copies of background speech, from which models learn what is channel and not voice.

A copy passes through a random room, noise, microphone and amplifier, each of which may be left
out. It keeps the length and the timing of its original, so the two can share an alignment.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

COPIES = 2  # of each background recording, at most
_ECHO_SECONDS = 0.4
_BLOCK_SECONDS = 1.024  # of an FFT
_RESPONSE_POINTS = 1024
_CODEC_HOP, _ENVELOPE_BINS = 128, 5


def degraded_copy(samples: np.ndarray, rate: int, key: int, copy: int) -> np.ndarray:
    """Copy 1 to COPIES of the recording with this key, the same every time. Copy 0 is itself."""
    return degrade(samples, rate, np.random.default_rng([key, copy])) if copy else samples


def degrade(samples: np.ndarray, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Mono samples as another device in another place might have recorded them, with peak 1."""
    hertz = np.linspace(1, rate / 2, _RESPONSE_POINTS)
    band = _band_gain(hertz, rng) if rng.random() < 0.25 else 1
    response = _on_bins(band * _microphone_gain(hertz, rng), rate)
    if rng.random() < 0.65:
        response = response * np.fft.rfft(_room_response(rate, rng), 2 * len(response) - 2)
    result = _filtered(samples, response)
    if rng.random() < 0.8:
        colour = band * (hertz + 100) ** -rng.uniform(0, 1) * _microphone_gain(hertz, rng)
        noise = _noise(_on_bins(colour, rate), len(samples), rng)
        result += noise * (_level(result) / _level(noise) * _amplitude(-rng.uniform(8, 32)))
    if rng.random() < 0.15:
        result = np.tanh(result * (rng.uniform(1, 4) / _peak(result)))
    return result / _peak(result)


def telephone_line(samples: np.ndarray, rate: int, rng: np.random.Generator | None) -> np.ndarray:
    """The telephone band and a low-rate codec's noise. Without `rng`, a typical line."""
    low, high, snr = rng.uniform((0, 3200, 5), (300, 3700, 22)) if rng else (200, 3400, 10)
    hertz = np.linspace(1, rate / 2, _RESPONSE_POINTS)
    gain = np.interp(hertz, [low - 50, low + 100, high, high + 300], [0, 1, 1, 0])
    passed = _filtered(samples, _on_bins(gain, rate))
    return passed + _codec_noise(passed, rng or np.random.default_rng(0)) * _amplitude(-float(snr))


def _filtered(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Convolution by overlap-save. A block has room for the echo before it, and ringing after."""
    size = 2 * len(response) - 2
    before, hop = size * 13 // 32, size * 9 // 16
    padded = np.concatenate([np.zeros(before), samples, np.zeros(size - before)], dtype=np.float32)
    # With this scaling NumPy stays in single precision, and is twice as fast.
    spectra = np.fft.rfft(sliding_window_view(padded, size)[::hop], norm="ortho")
    spectra *= response
    return np.fft.irfft(spectra, norm="ortho")[:, before : before + hop].ravel()[: len(samples)]


def _codec_noise(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise that follows the speech's spectral envelope, as a linear-predictive codec leaves it."""
    hop, bins = _CODEC_HOP, np.arange(_CODEC_HOP + 1, dtype=np.float32)
    window = np.sqrt(np.hanning(2 * hop + 1)[:-1], dtype=np.float32)
    frames = sliding_window_view(np.pad(samples, (hop, 2 * hop)), 2 * hop)[::hop]
    smoothing = (1 + ((bins[:, None] - bins) / _ENVELOPE_BINS) ** 2) ** -1.5
    power = np.abs(np.fft.rfft(frames * window, norm="ortho")) ** 2
    envelope = power @ (smoothing / smoothing.sum(axis=0))
    white = rng.standard_normal((len(frames), 2 * len(bins)), np.float32).view(np.complex64)
    noise = np.fft.irfft(white * np.sqrt(envelope), norm="ortho") * window
    return (noise[1:, :hop] + noise[:-1, hop:]).ravel()[: len(samples)]


def _room_response(rate: int, rng: np.random.Generator) -> np.ndarray:
    """The direct sound, then reflections that arrive ever more densely and lose their treble."""
    delays = np.concatenate([rng.uniform(0.002, 0.04, 8), 0.02 + 0.38 * rng.random(1500) ** 0.6])
    gains = rng.normal(size=len(delays)) * _amplitude(-60 * delays / rng.uniform(0.12, 0.8))
    gains[:8] *= 2
    echo = np.bincount((delays * rate).astype(int), gains, int(_ECHO_SECONDS * rate))
    absorption = rng.uniform(0, 0.25)
    echo = np.convolve(echo, [absorption, 1 - 2 * absorption, absorption], "same")
    echo *= _amplitude(-rng.uniform(0, 14)) / np.linalg.norm(echo)
    echo[0] = 1
    return echo.astype(np.float32)


def _microphone_gain(hertz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A tilt, a bass roll-off, and resonances and dips from broad to narrow."""
    octaves = np.log2(hertz / 1000)
    centres = np.log2(rng.uniform(0.3, np.sqrt(hertz[-1] / 1000), (6, 1)) ** 2)
    widths = 2 ** rng.uniform(-3, 0.5, (6, 1))
    resonances = rng.normal(0, 5, 6) @ (1 / (1 + ((octaves - centres) / widths) ** 2))
    bass = 1 / np.sqrt(1 + (rng.uniform(20, 200) / hertz) ** 4)
    return bass * _amplitude(resonances + rng.normal(0, 1.5) * octaves)


def _band_gain(hertz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A transmission line's pass band, as Butterworth edges."""
    low, high = rng.uniform(50, 400), rng.uniform(3000, min(6000, hertz[-1]))
    return 1 / np.sqrt((1 + (low / hertz) ** 10) * (1 + (hertz / high) ** 60))


def _noise(colour: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """One block over and over, as no model hears that far. It is steady, or comes and goes."""
    white = rng.standard_normal(2 * len(colour), np.float32).view(np.complex64)
    noise = np.resize(np.fft.irfft(white * colour), length)
    if rng.random() < 0.4:
        swells = 2 + int(length / len(colour) * rng.uniform(0.5, 4))
        gains = stretched(_amplitude(rng.normal(0, 5, swells)), 1 + length // _CODEC_HOP)
        noise *= gains.repeat(_CODEC_HOP)[:length]
    return noise


def stretched(curve: np.ndarray, points: int) -> np.ndarray:
    places = np.linspace(0, len(curve) - 1, points)
    return np.interp(places, np.arange(len(curve)), curve).astype(np.float32)


def _on_bins(gain: np.ndarray, rate: int) -> np.ndarray:
    return stretched(gain, 1 + 256 * round(rate * _BLOCK_SECONDS / 512))


def _amplitude[T: (float, np.ndarray)](decibels: T) -> T:
    return 10 ** (decibels / 20)


def _level(samples: np.ndarray) -> float:
    return max(float(np.linalg.norm(samples)), 1e-20)


def _peak(samples: np.ndarray) -> float:
    return max(float(np.abs(samples).max()), 1e-20)
