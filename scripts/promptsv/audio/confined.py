"""Decoding what a stranger sends, in a process whose time and memory are limited.

A few kilobytes can make FFmpeg spend gigabytes or minutes on indexes, tags and packed headers,
in more ways than a check of the file could foresee.
"""

import atexit
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from promptsv.audio.clip import AudioError, Clip
from promptsv.audio.reading import read_track
from promptsv.audio.sources import plain_track, track_in
from promptsv.base import limits
from promptsv.errors import PromptsvError

# What decoding may take, besides the memory for the samples. Real recordings take a fraction.
_LEAST_CPU_SECONDS, _AUDIO_SECONDS_A_SECOND, _BYTES_A_SECOND = 1, 120, 8 << 20
_WORKING_BYTES, _BYTES_A_SAMPLE = 128 << 20, 12


class _Worker:
    """It starts at the first request, and again at the one after it died."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: Any = None

    def ask(self, request: tuple[Clip, bytes, int, float]) -> np.ndarray | AudioError | None:
        try:
            if not self._process or self._process.poll() is not None:
                self._start()
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except BaseException as error:
            self.close()  # questions and answers may now be out of step
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                return None
            raise

    def _start(self) -> None:
        self.close()
        # Inside a server that embeds Python, sys.executable is the server.
        python = Path(sys.exec_prefix, "bin", "python{}.{}".format(*sys.version_info))
        settings = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        try:
            self._process = subprocess.Popen(
                [python if python.exists() else sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | settings,
                process_group=0,  # Ctrl-C is for the caller
            )
            pickle.load(self._process.stdout)
        except (OSError, EOFError) as error:
            what = f"The audio decoder did not start ({error})"
            raise PromptsvError(f"{what}. Check that {python} can import av and soxr.") from None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
            process.wait()


_workers: dict[int, _Worker] = {}  # by process: one that was forked leaves its parent's be


def read_confined(clip: Clip, data: memoryview, rate: int, most_seconds: float) -> np.ndarray:
    """As `read_audio`, for the bytes of the clip's file."""
    if plain_track(data, clip.path) or len(data) > limits.MAX_STREAM_BYTES:  # too large to copy
        return read_track(clip, track_in(clip, data), rate, most_seconds)
    worker = _workers.setdefault(os.getpid(), _Worker())
    with worker.lock:
        answer = worker.ask((clip, bytes(data), rate, most_seconds))
    if isinstance(answer, np.ndarray):
        return answer
    what = f"{clip} takes far more time or memory to decode than a recording should"
    raise answer or AudioError(what, "Export it again as WAV, without tags")


@atexit.register
def close_decoder() -> None:
    """End the process, if there is one. The next recording starts another."""
    if worker := _workers.get(os.getpid()):
        with worker.lock:
            worker.close()


def _answer(clip: Clip, data: bytes, rate: int, most_seconds: float) -> np.ndarray | AudioError:
    """Past its time, a signal ends the process. Past its memory, allocations fail."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    memory = used + _WORKING_BYTES + round(most_seconds * rate * _BYTES_A_SAMPLE)
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    seconds = max(most_seconds / _AUDIO_SECONDS_A_SECOND, _LEAST_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, seconds + len(data) / _BYTES_A_SECOND)
    with suppress(ValueError):  # the server's own limit is lower
        resource.setrlimit(resource.RLIMIT_AS, (memory, hard))
    try:
        return read_track(clip, track_in(clip, memoryview(data)), rate, most_seconds)
    except AudioError as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))


def _serve() -> None:
    import av  # noqa: F401 - before any limit counts
    import soxr  # noqa: F401

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the audio
    answer = None
    with suppress(EOFError, BrokenPipeError, MemoryError):
        while True:
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            answer = _answer(*pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    _serve()
