"""eSpeak NG, which gives pronunciations of unlisted English words and the demo's voices."""

import _ctypes
import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import espeakng_loader

from promptsv.errors import PromptsvError

RATE = 22_050
_SYNCHRONOUS, _DO_NOT_EXIT, _UTF8, _BY_CHARACTER = 2, 0x8000, 1, 1
_SPACED_IPA = 2 | ord(" ") << 8
_WORDS_A_MINUTE, _PITCH, _PITCH_RANGE = 1, 3, 4

# The library keeps its voice and its output in global state.
_lock = threading.Lock()
_chunks: list[bytes] = []


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
def _receive(samples: int | None, count: int, _events: int | None) -> int:
    if samples:
        _chunks.append(ctypes.string_at(samples, 2 * count))
    return 0


@cache
def _language_file(language: str) -> Path:
    folder = Path(espeakng_loader.get_data_path(), "lang")
    return next(folder.glob(f"*/{language}", case_sensitive=False))


@contextmanager
def _library(voice: str) -> Iterator[ctypes.CDLL]:
    """A freshly loaded copy (1 ms): one that has spoken before says the same text differently."""
    data, (language, plus, variant) = espeakng_loader.get_data_path(), voice.partition("+")
    with _lock, _language_file(language).open() as file:
        library = ctypes.CDLL(espeakng_loader.get_library_path())
        if library.espeak_Initialize(_SYNCHRONOUS, 1000, data.encode(), _DO_NOT_EXIT) != RATE:
            raise PromptsvError(f"eSpeak NG cannot load {data}. Install it under a shorter path.")
        try:
            # Given a name, it reads all its voices. Given a path, it makes that lower case.
            path = f"/dev/fd/{file.fileno()}{plus}{variant}"
            if library.espeak_ng_SetVoiceByFile(path.encode()):
                raise PromptsvError(f"eSpeak NG has no voice {voice}. Reinstall espeakng-loader.")
            yield library
        finally:
            library.espeak_Terminate()
            _ctypes.dlclose(library._handle)


def american_ipa(word: str) -> str:
    with _library("en-us") as library:
        library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        text = ctypes.c_char_p(word.encode())
        return library.espeak_TextToPhonemes(ctypes.byref(text), _UTF8, _SPACED_IPA).decode()


def speak(text: str, voice: str, words_a_minute: int, pitch: int, pitch_range: int) -> bytes:
    """16-bit samples at RATE. Pitch and its range run from 0 to 99; 50 is the voice's own."""
    with _library(voice) as library:
        library.espeak_SetSynthCallback(_receive)
        library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        settings = {_WORDS_A_MINUTE: words_a_minute, _PITCH: pitch, _PITCH_RANGE: pitch_range}
        for parameter, value in settings.items():
            library.espeak_SetParameter(parameter, value, 0)
        data = text.encode()
        _chunks.clear()
        size = ctypes.c_size_t(len(data) + 1)
        library.espeak_Synth(data, size, 0, _BY_CHARACTER, 0, _UTF8, None, None)
        return b"".join(_chunks)
