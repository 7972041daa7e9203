"""Generated speech, for the demo and for tests: eSpeak NG's voices through varied channels."""

import numpy as np
import soxr

from promptsv.lexicon import espeak
from promptsv.lexicon.text import is_chinese

_VARIANTS = (  # of men, and of women
    ("m1", "m2", "m3", "m4", "m6", "m7", "Andy", "Denis", "Gene", "Lee", "Mario", "Michael"),
    ("f1", "f2", "f3", "f4", "f5", "Andrea", "Annie", "linda", "steph", "belinda"),
)
_TIMBRE_DB, _CHANNEL_DB = 4.0, 3.0
_KNOTS, _TAPS = 14, 128  # gains that are evenly spaced on the mel scale, and their filter


def synthesise(text: str, voice: int, take: int = 0, rate: int = 16_000) -> np.ndarray:
    """English or Chinese text as float32 samples. Even voices are men, and odd ones women.

    Each voice has its own pitch, pace, vocal tract and timbre, and each take its own delivery
    and channel.
    """
    own, variants = np.random.default_rng(voice), _VARIANTS[voice % 2]
    pitch, pace, formant_scale = own.uniform(35, 65), own.uniform(135, 170), own.uniform(0.93, 1.07)
    rng = np.random.default_rng([take, int(pitch * 1e6), *text.encode()])
    language = "cmn-latn-pinyin" if any(map(is_chinese, text)) else "en-us"
    spoken = espeak.speak(
        text.lower(),  # capitals may be spelled out
        f"{language}+{variants[voice // 2 % len(variants)]}",
        words_a_minute=round(pace * rng.uniform(0.88, 1.12)),
        pitch=round(pitch + rng.uniform(-12, 12)),
        pitch_range=round(rng.uniform(30, 80)),
    )
    played_at = espeak.RATE * formant_scale * rng.uniform(0.97, 1.03)
    speech = soxr.resample(np.frombuffer(spoken, np.int16).astype(np.float32), played_at, rate)
    padded = np.pad(speech, rng.integers(rate // 8, rate // 3, 2))
    gains_db = own.normal(0, _TIMBRE_DB, _KNOTS) + rng.normal(0, _CHANNEL_DB, _KNOTS)
    mel = np.log1p(np.fft.rfftfreq(_TAPS, 1 / rate) / 700)
    gains = 10 ** (np.interp(mel, np.linspace(0, mel[-1], _KNOTS), gains_db) / 20)
    response = np.fft.fftshift(np.fft.irfft(gains)) * np.hanning(_TAPS)
    coloured = np.convolve(padded, response.astype(np.float32), "same")
    noise = rng.standard_normal(len(coloured), np.float32)
    mixed = coloured + noise * np.float32(coloured.std() * 10 ** (-rng.uniform(15, 35) / 20))
    return mixed * np.float32(rng.uniform(0.3, 0.9) / max(np.abs(mixed).max(), 1e-9))
