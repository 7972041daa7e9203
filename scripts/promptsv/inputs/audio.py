"""Audio of any common format as mono float samples at the rate asked for."""

import io
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile

from promptsv.errors import PromptsvError
from promptsv.inputs import limits
from promptsv.inputs.clip import Clip
from promptsv.unscorable import Unscorable

_RAW_SUFFIXES = (".pcm", ".raw")
_RAW = {
    "format": "RAW",
    "samplerate": 16_000,
    "channels": 1,
    "subtype": "PCM_16",
    "endian": "LITTLE",
}
_SILENT_RANGE = 6 / 32768
_SEGMENT_OVERSHOOT_SECONDS = 0.5  # as in Kaldi's extract-segments
_STREAMED_WAV_BYTES = 0x7F00_0000  # a writer that cannot seek declares about 2 or 4 GB
_CONVERT = "Replace it with a WAV, FLAC, Ogg, MP3 or SPHERE file"


class AudioError(PromptsvError):
    """Audio that cannot be used at all."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(what, remedy)
        self.what, self.remedy = what, remedy

    def __str__(self) -> str:
        return f"{self.what}. {self.remedy}."


def read_audio(clip: Clip, rate: int) -> np.ndarray:
    """The clip as float32 mono samples. An empty file gives no samples."""
    return _resampled(*read_native(clip), rate)


def read_native(clip: Clip) -> tuple[np.ndarray, int]:
    """The clip as float32 mono samples at its own rate, and that rate."""
    with _opened(clip) as file:
        rate = file.samplerate
        first, count = _span(clip, file.frames, rate)
        _check_size(str(clip), count, file.channels, rate)
        if first:
            file.seek(first)
        # NumPy scales 16-bit samples faster than libsndfile does.
        samples = file.read(count, "int16" if file.subtype == "PCM_16" else "float32")
    return _mono(str(clip), samples, rate), rate


def duration(clip: Clip) -> float:
    """In seconds."""
    with _opened(clip) as file:
        return _span(clip, file.frames, file.samplerate)[1] / file.samplerate


def native_rate(clip: Clip) -> int:
    with _opened(clip) as file:
        return file.samplerate


def conform(samples: np.ndarray, rate: int, target_rate: int) -> np.ndarray:
    """Integer or float samples, with any channels along the shorter axis, as float32 mono."""
    samples = np.asarray(samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "iuf":
        what = f"the audio is an array of {samples.dtype} with shape {samples.shape}"
        raise AudioError(what, "Pass integers or floats, as [samples] or [samples, channels]")
    if samples.size == 0:
        samples = samples.ravel()
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1]:
        samples = samples.T
    _check_size("the audio", len(samples), samples.shape[1] if samples.ndim == 2 else 1, rate)
    return _resampled(_mono("the audio", samples, rate), rate, target_rate)


def unusable_reason(samples: np.ndarray, rate: int) -> Unscorable | None:
    """Why the samples cannot hold a spoken prompt, if they cannot."""
    if len(samples) == 0 or float(samples.max()) - float(samples.min()) < _SILENT_RANGE:
        return Unscorable.NO_SPEECH
    return Unscorable.TOO_SHORT if len(samples) < limits.MIN_SECONDS * rate else None


def _check_size(name: str, frames: int, channels: int, rate: int) -> None:
    if not limits.MIN_RATE <= rate <= limits.MAX_RATE:
        remedy = f"Use a rate from {limits.MIN_RATE} to {limits.MAX_RATE} Hz"
        raise AudioError(f"{name} has a sample rate of {rate} Hz", remedy)
    if channels > limits.MAX_CHANNELS:
        remedy = f"Keep at most {limits.MAX_CHANNELS}"
        raise AudioError(f"{name} has {channels} channels", remedy)
    if frames > limits.MAX_SECONDS * rate:
        what = f"{name} lasts {frames / rate:.0f} s, and the limit is {limits.MAX_SECONDS} s"
        raise AudioError(what, "Cut it into utterances; in a dataset, a segments file does that")


def _mono(name: str, samples: np.ndarray, rate: int) -> np.ndarray:
    if len(samples) == 0:
        return np.zeros(0, np.float32)
    if samples.dtype.kind != "f":
        samples = _scaled(samples)
    elif not np.abs(samples).max() < 1e15:  # false for NaN too; larger values overflow when squared
        raise AudioError(f"{name} holds NaN or infinite samples", "Record or export it again")
    if samples.ndim == 2:
        samples = samples[:, _speech_channel(samples, rate)]
    return np.ascontiguousarray(samples, np.float32)


def _resampled(samples: np.ndarray, rate: int, target_rate: int) -> np.ndarray:
    if rate == target_rate or len(samples) == 0:
        return samples
    import soxr

    return soxr.resample(samples, rate, target_rate)


def _scaled(integers: np.ndarray) -> np.ndarray:
    """Integer samples on the scale of -1 to 1. Wide types often hold 16-bit values."""
    samples = integers.astype(np.float32)
    bits = 8 * integers.itemsize
    if integers.dtype.kind == "u":
        samples -= 2.0 ** (bits - 1)
    if bits > 16:
        bits = 16 if np.abs(samples).max() <= 1 << 15 else 32
    samples *= np.float32(2.0 ** (1 - bits))
    return samples


def _speech_channel(samples: np.ndarray, rate: int) -> int:
    """The channel whose loudness varies most: hum and hiss can be loud, but are steady."""
    size = int(rate) // 50
    frames = len(samples) // size
    if frames < 2:
        return int(samples.std(axis=0).argmax())
    loudness = [channel[: frames * size].reshape(frames, size).std(axis=1) for channel in samples.T]
    return int(np.std(loudness, axis=1).argmax())


def _span(clip: Clip, frames: int, rate: int) -> tuple[int, int]:
    """The clip's first sample and its number of samples."""
    first = round(clip.start * rate)
    last = frames if clip.end is None else round(clip.end * rate)
    if first > frames or last > frames + _SEGMENT_OVERSHOOT_SECONDS * rate:
        what = (
            f"a segment reaches {max(first, last) / rate:g} s, but {clip} lasts {frames / rate:g} s"
        )
        raise AudioError(what, "Correct the times in segments, which are in seconds")
    return first, min(last, frames) - first


@contextmanager
def _opened(clip: Clip) -> Iterator[soundfile.SoundFile]:
    try:
        with _open(clip) as file:
            yield file
    except FileNotFoundError:
        raise AudioError(f"{clip} does not exist", "Correct the path") from None
    except OSError as error:
        raise AudioError(f"{clip} cannot be read ({error.strerror})", "Check the path") from None
    except soundfile.LibsndfileError as error:
        what = f"{clip} is damaged or not audio ({error.error_string.rstrip('.')})"
        raise AudioError(what, _CONVERT) from None


def _open(clip: Clip) -> soundfile.SoundFile:
    if clip.path is not None:
        if "\0" in clip.path:
            raise FileNotFoundError
        with Path(clip.path).open("rb", buffering=0) as file:
            head = file.read(1024)
        if not head:
            return soundfile.SoundFile(io.BytesIO(), **_RAW)
        if clip.path.lower().endswith(_RAW_SUFFIXES) and not head.startswith((b"RIFF", b"NIST")):
            return soundfile.SoundFile(os.fsencode(clip.path), **_RAW)
        if not _is_shorten(head):
            return _whole(soundfile.SoundFile(os.fsencode(clip.path)), clip)
    decode = _decoded_once if clip.is_segment else _decoded
    data = decode(clip.path, clip.command)
    return soundfile.SoundFile(io.BytesIO(data), **({} if data else _RAW))


def _whole(file: soundfile.SoundFile, clip: Clip) -> soundfile.SoundFile:
    """Refuse a WAV file that was cut short, which libsndfile reads as far as it goes."""
    cut = re.search(r"^data : (\d+) \(should be (\d+)\)", file.extra_info, re.MULTILINE)
    if cut and 1.01 * int(cut[2]) < int(cut[1]) < _STREAMED_WAV_BYTES:
        file.close()
        what = f"{clip} is cut short: it holds {cut[2]} of {cut[1]} bytes of audio"
        raise AudioError(what, "Copy or export it again")
    return file


def _is_shorten(head: bytes) -> bool:
    return head.startswith(b"NIST_1A") and b"embedded-shorten" in head[:1024]


def _decoded(path: str | None, command: str | None) -> bytes:
    """A whole recording in a form that libsndfile reads, from a source that it cannot seek in."""
    data = Path(path).read_bytes() if path else _output_of(str(command))
    if not _is_shorten(data):
        return data
    import desphere

    try:
        return desphere.transcode_bytes(data)
    except desphere.DesphereError as error:
        raise AudioError(f"{path or command} is damaged ({error})", _CONVERT) from None


# Segments of one recording come together, or alternate between the sides of a conversation.
_decoded_once = lru_cache(maxsize=4)(_decoded)


def _output_of(command: str) -> bytes:
    remedy = "Correct the command in wav.scp"
    try:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.MAX_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        what = f"`{command}` did not end within {limits.MAX_COMMAND_SECONDS} s"
        raise AudioError(what, remedy) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise AudioError(f"`{command}` failed with status {done.returncode} ({said})", remedy)
    return done.stdout
