"""Decoding with FFmpeg, through PyAV."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from itertools import chain, groupby
from typing import cast

import av
import numpy as np
from av.stream import Discard

from promptsv.audio.clip import BLOCK_SAMPLES, AudioError, Track, cut_short, damaged
from promptsv.audio.containers import joined_files

# Playlists and other formats that name further files or addresses must never be added.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,eac3,flac,flv,gsm,ilbc,ircam,loas,matroska,mov,mp3,"
    "mpeg,mpegts,nistsphere,ogg,qcp,shn,sox,tta,w64,wav,wv"
)
# Streams of frames, in which tags stand between the files that were joined.
_FRAME_STREAMS = ("aac", "ac3", "amr", "eac3", "loas", "mp3", "mpeg", "mpegts")
_COUNTS_SAMPLES = ("ape", "flac", "nistsphere", "tta", "wv")
_MOST_EMPTY_PACKETS = 1000
_MU_LAW_SHORTEN = re.compile(rb"NIST_1A\n.*(u|mu-)law,embedded-shorten", re.DOTALL)
_MP3_FRAME_COUNT = re.compile(
    rb"\xff([\xe2-\xfb]).{11,36}?(?:(?:Xing|Info)\0\0\0[\x01\x03\x05\x07\x09\x0b\x0d\x0f]|VBRI.{10})"
    rb"(.{4})",
    re.DOTALL,
)


def decoded_track(name: str, files: Sequence[memoryview]) -> Track:
    """Of one recording, or of several that were joined. All take the first's shape."""
    with _named_failures(name):
        unread = [head := _Recording(name, files[0])]
    rate, channels, layout = head.codec.sample_rate, head.codec.channels, head.codec.layout.name
    can_seek = head.can_seek and len(files) == 1

    def frames_of(file: memoryview, near: int = 0) -> Iterator[av.AudioFrame]:
        return (unread.pop() if unread else _Recording(name, file)).frames(near)

    def blocks(first: int) -> Iterator[np.ndarray]:
        position, frames = 0, chain.from_iterable(map(frames_of, files))
        if first and can_seek:
            with suppress(av.FFmpegError, AudioError):  # FLAC cannot seek near either of its ends
                frame = next(sought := frames_of(files[0], first), None)
                if frame is not None and frame.pts is not None and frame.pts <= first:
                    position, frames = frame.pts, chain([frame], sought)
        with _named_failures(name):
            pending, size = [], 0
            for frame in _in_one_shape(frames, channels, layout, rate):
                block = frame.to_ndarray()
                block = block.T if frame.format.is_planar else block.reshape(-1, channels)
                pending.append(block[max(0, first - position) :])
                position, size = position + frame.samples, size + block.size
                if size >= BLOCK_SAMPLES // 2:
                    yield np.concatenate(pending)
                    pending, size = [], 0
            if pending:
                yield np.concatenate(pending)

    return Track(blocks, rate, channels, head.promised, head.recorded_rate, can_seek)


def _in_one_shape(
    frames: Iterator[av.AudioFrame], channels: int, layout: str, rate: int
) -> Iterator[av.AudioFrame]:
    """Even one stream may change its rate or channels midway."""
    wanted = None
    for shape, run in groupby(frames, lambda f: (f.format.name, f.layout.nb_channels, f.rate)):
        if shape == (wanted := wanted or (shape[0], channels, rate)):
            yield from run
        else:
            converter = av.AudioResampler(wanted[0], layout, rate)
            yield from chain.from_iterable(map(converter.resample, chain(run, [None])))


class _File:
    """Bytes as a file, without a copy, and without a name that FFmpeg could take for a hint."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._position = data, 0

    def read(self, size: int) -> bytes:
        chunk = bytes(self._data[self._position : self._position + size])
        self._position += len(chunk)
        return chunk

    def seek(self, offset: int, whence: int) -> int:
        self._position = offset + (0, self._position, len(self._data))[whence]
        return self._position

    def tell(self) -> int:
        return self._position


class _Recording:
    """The first audio stream of a file, which can be read once."""

    def __init__(self, name: str, data: memoryview) -> None:
        if is_converted := _MU_LAW_SHORTEN.match(data[:1024]):
            data = _from_mu_law_shorten(name, data)
        allowed = {"format": _FORMATS, "protocol": "none", "codec": _audio_decoders()}
        options = {f"{kind}_whitelist": names for kind, names in allowed.items()}
        if data[8:12] == b"WAVE":
            options["ignore_length"] = "1"  # these bytes end where the audio does
        self._container = av.open(_File(data), "r", container_options=options)
        if not self._container.streams.audio:
            raise damaged(name, "it has no sound track")
        self._name, self._data, self._format = name, data, self._container.format.name
        self._stream = stream = self._container.streams.audio[0]
        self.codec = codec = _codec_of(name, stream, self._format)
        opus_head = "opus" in codec.name and codec.extradata  # Opus always decodes to 48 kHz
        self.recorded_rate = int.from_bytes(opus_head[12:16], "little") if opus_head else 0
        is_pcm = codec.name.startswith("pcm_") and self._format in ("wav", "w64", "nistsphere")
        self.can_seek = (is_pcm and not is_converted) or self._format == "flac"
        # FFmpeg's length of other formats may be a guess from the bit rate.
        self.promised = _mp3_samples(data) if self._format == "mp3" else 0
        if self._format in _COUNTS_SAMPLES and stream.duration and stream.time_base:
            self.promised = round(stream.duration * stream.time_base * codec.sample_rate)

    def frames(self, near: int = 0) -> Iterator[av.AudioFrame]:
        """A last packet that is broken only ends the stream: the promised length judges that."""
        used, skipped, failure, position = 0, 0, None, None if near else 0
        stated_packets, last = self._stream.frames, None
        with self._container:
            if near:
                self._container.seek(near, stream=self._stream)
            for packet in self._packets():
                if failure and packet is not None and self._format not in _FRAME_STREAMS:
                    raise failure
                try:
                    for frame in self.codec.decode(packet):
                        start = (frame.pts or 0) if position is None else position
                        position = start + frame.samples
                        yield frame
                    used, last = (used, last) if packet is None else (used + 1, packet)
                except av.FFmpegError as error:
                    skipped, failure = skipped + 1, error
        if failure and (not used or skipped > 2 + used // 10):
            raise failure
        if last and self._format == "flac" and joined_files(self._name, self._data[last.pos :])[1:]:
            raise AudioError(f"{self._name} is FLAC joined to another format", "Convert its parts")
        if not used and stated_packets:  # FFmpeg had no memory for their index
            raise damaged(self._name, f"its header lists {stated_packets:,} frames")
        if (position or 0) < self.promised:
            held = (f"{n / self.codec.sample_rate:.2f} s" for n in (position or 0, self.promised))
            raise cut_short(self._name, *held)

    def _packets(self) -> Iterator[av.Packet | None]:
        """Those that hold something, and then None for the samples that the decoder held back."""
        for stream in self._container.streams:
            stream.discard = Discard.default if stream is self._stream else Discard.all
        # FFmpeg stumbles over an empty packet in Ogg, whose pages are known to be intact.
        for retries_left in reversed(range(_MOST_EMPTY_PACKETS if self._format == "ogg" else 1)):
            with suppress(av.InvalidDataError) if retries_left else nullcontext():
                yield from (packet for packet in self._container.demux(self._stream) if packet.size)
                break
        yield None


def _codec_of(name: str, stream: av.AudioStream, container: str) -> av.AudioCodecContext:
    codec = found = stream.codec_context
    if found is None or not found.sample_rate or not found.channels:
        raise damaged(name, "its coding is unknown")
    # Writers of G.72x disagree on the order of its bits, and NMS ADPCM has AMR's tag in WAV.
    if "g726" in found.name or (found.name == "amrnb" and container == "wav"):
        raise damaged(name, "its kind of ADPCM cannot be read reliably")
    if found.name == "opus" and "libopus" in av.codecs_available:
        # FFmpeg's own decoder delays the speech mode of Opus against its music mode.
        codec = cast(av.AudioCodecContext, av.CodecContext.create("libopus", "r"))
        codec.extradata, codec.layout = found.extradata, found.layout
        codec.sample_rate, codec.options = 48_000, {"request_sample_fmt": "flt"}
    if found.name == "flac":
        codec.options = {"err_detect": "crccheck+explode"}
    if found.name == "alac":  # its last frame is already short, and CAF would trim it again
        codec.options = {"flags2": "+skip_manual"}
    codec.thread_count = 1
    return codec


@cache
def _audio_decoders() -> str:
    """FFmpeg would try a decoder on every stream of a file, its pictures included."""
    names = []
    for name in av.codecs_available:
        with suppress(ValueError):  # it only encodes
            names += [name] if av.Codec(name, "r").type == "audio" else []
    return ",".join(names)


@contextmanager
def _named_failures(name: str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(name, str(error.strerror).lower()) from None


def _mp3_samples(data: memoryview) -> int:
    """At least how many samples the Xing or VBRI header promises, if there is one."""
    if not (found := _MP3_FRAME_COUNT.search(bytes(data[:1024]))):
        return 0
    is_mpeg1 = found[1][0] & 0x08
    padding = 3 * 1152  # which encoder and decoder add, and FFmpeg removes
    return max(0, int.from_bytes(found[2]) * (1152 if is_mpeg1 else 576) - padding)


def _from_mu_law_shorten(name: str, sphere: memoryview) -> memoryview:
    """The one coding of speech corpora that FFmpeg lacks, as a WAV file."""
    try:
        import desphere
    except ImportError:
        remedy = "Install promptsv[mu-law-shorten], or convert it with sph2pipe"
        raise AudioError(f"{name} is mu-law audio compressed by shorten", remedy) from None
    try:
        return memoryview(desphere.transcode_bytes(bytes(sphere)))
    except desphere.DesphereError as error:
        raise damaged(name, str(error)) from None
