"""Channels that take no part in training."""

import numpy as np
import soxr

RATE = 16_000


def unchanged(samples):
    return samples


def narrow_band(samples):
    return soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)


def laptop(samples):
    """One room, one thin microphone above a desk, and its fan."""
    size, rng = 1 << (len(samples) + RATE // 2).bit_length(), np.random.default_rng(1)
    hertz, delays = np.fft.rfftfreq(size, 1 / RATE), np.arange(RATE // 3)
    room = rng.normal(size=len(delays)) * 10 ** (-3 * delays / len(delays))
    room *= 0.45 / np.linalg.norm(room)
    room[[0, 19]] = 1, 0.5
    gain = 10 ** (np.interp(hertz, [0, 350, 1500, 2800, 5000, 8000], [-25, -4, 0, 9, -3, -12]) / 20)
    speech = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(room, size) * gain)
    white = np.random.default_rng(len(samples)).normal(size=size)
    fan = np.fft.irfft(np.fft.rfft(white) * gain / (hertz + 200) ** 0.7)[: len(samples)]
    speech = speech[: len(samples)]
    return (speech + fan * speech.std() / fan.std() / 10).astype(np.float32)


def narrow_laptop(samples):
    return narrow_band(laptop(samples))
