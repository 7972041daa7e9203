"""From a file, a stream or the command of a dataset's clip to its track."""

import hashlib
import io
import mmap
import os
import re
import struct
import subprocess
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from promptsv.audio.clip import AudioError, Clip, Track, array_track
from promptsv.audio.containers import joined_files, wav_chunks
from promptsv.base import limits

_RAW_SUFFIXES, _RAW_RATE = (".pcm", ".raw"), 16_000
_WAV_FORMAT, _INTEGERS, _EXTENSIBLE = struct.Struct("<HHI4xHH8xH"), 1, 0xFFFE
_MAPPED_BYTES = 2 << 20  # of a larger file, only what is used is read


def track_of(clip: Clip) -> Track:
    if clip.is_segment:
        with suppress(OSError, ValueError):  # reading the file says what is wrong with it
            status = clip.path and Path(clip.path).stat()
            return _track_that_can_seek(clip.whole, status and (status.st_size, status.st_mtime_ns))
    return track_in(clip, bytes_of(clip))


def track_in(clip: Clip, data: memoryview) -> Track:
    if plain := plain_track(data, clip.path):
        return plain
    from promptsv.audio.ffmpeg import decoded_track

    return decoded_track(str(clip), joined_files(str(clip), data))


def plain_track(data: memoryview, path: str | None) -> Track | None:
    """For 16-bit samples, which FFmpeg takes longer to open than Kaldi to make features of.

    An empty file is a track without samples.
    """
    if data[:4] == b"RIFF" and data[8:12] == b"WAVE":
        chunks = wav_chunks(data)
        fields = bytes(data[chunks.get(b"fmt ", slice(0))][:40]).ljust(_WAV_FORMAT.size, b"\0")
        coding, channels, rate, frame_bytes, bits, extended = _WAV_FORMAT.unpack_from(fields)
        coding, end = extended if coding == _EXTENSIBLE else coding, chunks[b"data"].stop
        is_alone = end == len(data) or end < len(data) == 8 + int.from_bytes(data[4:8], "little")
        is_plain = is_alone and (coding, bits, frame_bytes) == (_INTEGERS, 16, 2 * channels)
        data = data[chunks[b"data"]]
    elif data[:16] == b"NIST_1A\n   1024\n":
        header = dict(re.findall(rb"\n(?:sample_)?(\w+) -\w+ +(\S+)", bytes(data[:1024])))
        numbers = [header.get(name, b"") for name in (b"rate", b"channel_count", b"count")]
        rate, channels, count = (int(n) if n.isdigit() else 0 for n in numbers)
        coding = [header.get(name, b"pcm") for name in (b"coding", b"n_bytes", b"byte_format")]
        data = data[1024:]
        is_plain = coding == [b"pcm", b"2", b"01"] and len(data) == 2 * channels * count
    else:
        rate, channels = _RAW_RATE, 1
        is_plain = not data or (path or "").lower().endswith(_RAW_SUFFIXES)
    if not (is_plain and channels):
        return None
    return array_track(np.ndarray((len(data) // 2 // channels, channels), "<i2", data), rate)


@lru_cache(8)  # segments of a recording come together, in each of a few threads
def _track_that_can_seek(clip: Clip, _version: object) -> Track:
    """In place, or else decoded into a temporary file."""
    track, dtype = track_in(clip, bytes_of(clip)), np.dtype("f")
    if track.can_seek:
        return track
    with tempfile.TemporaryFile() as file:
        for block in track.blocks(0):
            dtype = block.dtype
            file.write(block.tobytes())
            if file.tell() > limits.MAX_DECODED_BYTES:
                what = f"{clip} decodes to over {limits.MAX_DECODED_BYTES >> 30} GB"
                raise AudioError(what, "Convert it to FLAC or WAV, or cut it into pieces")
        samples = np.frombuffer(contents(str(clip), file), dtype).reshape(-1, track.channels)
    return array_track(samples, track.rate, track.recorded_rate)


def source_digest(clip: Clip) -> str:
    """Of all bytes of the clip's file, or of its command's output."""
    return hashlib.sha256(bytes_of(clip)).hexdigest()[:32]


def bytes_of(clip: Clip) -> memoryview:
    if clip.path is None:
        return memoryview(_output_of(str(clip.command)))
    try:
        with open(clip.path, "rb") as file:  # noqa: PTH123 - a Path takes as long as the reading
            return contents(clip.path, file)
    except (FileNotFoundError, ValueError):  # no path holds a null byte
        raise AudioError(f"{clip} does not exist", "Correct the path") from None
    except OSError as error:
        raise AudioError(f"{clip} cannot be read ({error.strerror})", "Check the path") from None


def contents(name: str, file: BinaryIO) -> memoryview:
    """All of a file that can seek, or what is left of a stream, such as a request's body."""
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0, io.SEEK_END)
        size = file.tell()
        with suppress(OSError, AttributeError):  # it may be in memory, or in an archive
            if _MAPPED_BYTES < size == os.fstat(file.fileno()).st_size:
                return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        file.seek(0)
        return memoryview(file.read(size))
    data = bytearray()
    while chunk := file.read(1 << 20):
        data += chunk
        if len(data) > limits.MAX_STREAM_BYTES:
            what = f"{name} is a stream of over {limits.MAX_STREAM_BYTES >> 20} MB"
            raise AudioError(what, "Make a shorter recording, or save it as a file")
    return memoryview(data)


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
