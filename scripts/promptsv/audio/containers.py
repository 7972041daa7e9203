"""Where the recordings in an audio file start and end, going by the sizes that the file states.

FFmpeg reads a file that was cut short as far as it goes, and often stops after the first of several
files that were joined. Both lose speech without a word, so the bytes are counted here first. Its
durations cannot serve: it replaces those of some cut files by a guess from their size.
"""

import re
import zlib
from collections.abc import Callable

from promptsv.audio.clip import AudioError, cut_short
from promptsv.base import limits

_WAV = rb"RIF[FX].{4}WAVE|RF64.{4}WAVE|BW64.{4}WAVE"
_ID3 = rb"ID3[\x02-\x04]\0[\0\x10\x20\x40\x80\xc0][\0-\x7f]{4}"
_FRAME = rb"\xff[\xe2-\xfd]"  # of MP3 or AAC
_XING = rb"\xff[\xe2-\xfb]..\0{9,32}(?:Xing|Info)"  # the first frame of most MP3 files
_NAME = re.compile(rb"[ -~\xa9]{4}")  # of a chunk
_STREAMED_BYTES = 0x7F00_0000  # a writer that cannot seek declares 0, or about 2 or 4 GB
_SLACK_BYTES = 128  # some writers count the header as audio
_TAG_BYTES = 1024  # less than this after the audio is a tag or padding
_MOST_WAV_CHUNKS = 100
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_ASF_FILE_PROPERTIES = re.escape(bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365"))


def joined_files(name: str, data: memoryview) -> list[memoryview]:
    """Tags and padding between them belong to none. An unknown format is one file."""
    files, rest = list[memoryview](), data
    for _ in range(2 * limits.MAX_JOINED_FILES + 1):  # each may have a tag
        if not rest:
            return files or [data]
        size = _tag_size(rest)
        if not size and (size := _file_size(rest) or (0 if files else len(rest))):
            files.append(rest[:size])
        if size > len(rest):
            raise cut_short(name, f"{len(rest):,}", f"{size:,} bytes")
        rest = rest[size or _next_file(rest) :]
    what = f"{name} was joined from over {limits.MAX_JOINED_FILES:,} files or tags"
    raise AudioError(what, "Export it as one file")


def _find(pattern: bytes, data: memoryview, start: int = 1) -> int:
    """Where the pattern next occurs, or else the end."""
    found = re.compile(pattern, re.DOTALL).search(data, start)
    return found.start() if found else len(data)


def _big(data: memoryview, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size])


def _little(data: memoryview, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "little")


def _tag_size(data: memoryview) -> int:
    if not re.match(_ID3, data):
        return 0
    size = 10 + sum(byte << 7 * place for place, byte in enumerate(data[9:5:-1]))
    padding = re.match(rb"\0*+(?=%b)" % _FRAME, data[size:])
    return size + (padding.end() if padding else 0)


def _file_size(data: memoryview) -> int:
    """Where no size is stated, a file ends at the next signature or tag. 0 if it is unknown."""
    for signature, size_of in _FORMATS.items():
        if re.match(signature, data, re.DOTALL):
            return size_of(data) or _find(signature, data)
    return _next_file(data) if re.match(_FRAME, data) else 0


def _next_file(data: memoryview, start: int = 1) -> int:
    return _find(_ANY_SIGNATURE, data, start)


def wav_chunks(data: memoryview) -> dict[bytes, slice]:
    """Where each chunk's content is, up to the samples' true end."""
    number, chunks, start = _big if data[:4] == b"RIFX" else _little, {}, 20
    for _ in range(_MOST_WAV_CHUNKS):
        name, size = bytes(data[start - 8 : start - 4]), number(data, start - 4)
        if name == b"data":
            break
        chunks[name], start = slice(start, start + size), start + size + size % 2 + 8
    else:
        return {b"data": slice(0, len(data))}
    if b"ds64" in chunks:
        size = _little(data, chunks[b"ds64"].start + 8, 8)
    elif size >= _STREAMED_BYTES and start + size > len(data):
        size = 0
    end = len(data) if 0 < start + size - len(data) <= _SLACK_BYTES else start + size
    after = data[end + size % 2 :][:_TAG_BYTES]
    if after and not re.match(_AFTER_WAV, after, re.DOTALL):
        # A recorder that was stopped, or could not seek, leaves too small sizes in the header.
        is_sound = len(after) == _TAG_BYTES and any(after) and not _NAME.match(after)
        if not size or (is_sound and number(data, 4) <= end + _SLACK_BYTES):
            end = _next_file(data, start)
    return chunks | {b"data": slice(start, end)}


def _mp4_size(data: memoryview) -> int:
    at = 0
    while _NAME.match(name := data[at + 4 : at + 8]) and (name != b"ftyp" or not at):
        size = _big(data, at + 8, 8) if _big(data, at) == 1 else _big(data, at)
        if size < 8:  # the last box may leave its size open
            return len(data)
        if at + size > len(data) and name not in (b"mdat", b"moov", b"moof"):
            break
        at += size
        if name == b"moof" and at + 8 > len(data):  # it describes samples that never come
            at += 8
    return at


def _matroska_size(data: memoryview) -> int:
    end = 0
    for _element in ("EBML header", "segment"):
        width = 9 - _big(data, end + 4, 1).bit_length()  # one more than its leading zero bits
        unknown = (1 << 7 * width) - 1
        if (size := _big(data, end + 4, width) & unknown) in (0, unknown):
            return _next_file(data, _find(b"\x1f\x43\xb6\x75", data))  # from the first cluster
        end += 4 + width + size
    return end


def _ogg_size(data: memoryview) -> int:
    """Up to a damaged page, which FFmpeg would skip. What follows then lacks its headers."""
    at, has_begun = 0, False
    while (head := bytes(data[at : at + 27 + 255]).ljust(27, b"\0")).startswith(b"OggS"):
        size, opens_stream = 27 + head[26] + sum(head[27 : 27 + head[26]]), bool(head[5] & 2)
        page = bytes(data[at : at + size]).translate(_MIRRORED)  # zlib reverses a byte's bits
        checksum = zlib.crc32(page[:22] + bytes(4) + page[26:], 0xFFFF_FFFF) ^ 0xFFFF_FFFF
        is_damaged = len(page) == size and checksum != int.from_bytes(page[22:26])
        if is_damaged or (opens_stream and has_begun):
            break
        at, has_begun = at + size, not opens_stream
    return at


def _caf_size(data: memoryview) -> int:
    at = 8
    while _NAME.match(name := data[at : at + 4]) and name != b"caff":
        at += 12 + _big(data, at + 4, 8)
    return at if at < 1 << 63 else 0  # a size of -1 is left open


def _asf_size(data: memoryview) -> int:
    properties = _find(_ASF_FILE_PROPERTIES, data)
    is_broadcast = _little(data, properties + 88) & 1
    return 0 if is_broadcast else _trusted(data, _little(data, properties + 40, 8))


def _trusted(data: memoryview, size: int) -> int:
    """The size that a header gives for the whole file, unless it was written to a pipe."""
    is_known = _TAG_BYTES < size < _STREAMED_BYTES and abs(size - len(data)) > _SLACK_BYTES
    return size if is_known else 0


_FORMATS: dict[bytes, Callable[[memoryview], int]] = {
    _WAV: lambda data: wav_chunks(data)[b"data"].stop,
    rb"NIST_1A\n|#!AMR(?:-WB)?\n|FLV\x01[\x04\x05]\0\0\0\x09|TTA1\x01\0.\0": _next_file,
    # These may hold the header of a WAV file, so only their own signature ends them.
    **dict.fromkeys((rb"fLaC[\0\x80]\0\0\x22", rb"MAC .\x0f\0\0\x34\0"), lambda _: 0),
    rb"\0\0\0.ftyp": _mp4_size,
    rb"\x1a\x45\xdf\xa3.{1,8}\x42[\x82\x86]": _matroska_size,
    rb"OggS\0[\0-\7]": _ogg_size,
    rb"caff\0\x01\0\0": _caf_size,
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11": _asf_size,
    # An AVI file states only the size of its first chunk.
    rb"RIFF.{4}AVI ": lambda data: max(_trusted(data, 8 + _little(data, 4)), len(data)),
    rb"FORM.{4}AIF[FC]": lambda data: _trusted(data, 8 + _big(data, 4)),
    rb"riff\x2e\x91\xcf\x11": lambda data: _trusted(data, _little(data, 16, 8)),
    rb"\.snd\0\0": lambda data: _trusted(data, _big(data, 4) + _big(data, 8)),
}
_ANY_SIGNATURE = b"|".join([*_FORMATS, _ID3, _XING])
_AFTER_WAV = b"|".join([b"APETAG", b"LIST", _ANY_SIGNATURE, _FRAME])
