"""Audio of any common format as mono float samples at the rate asked for."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from promptsv.audio.channels import speech_channel
from promptsv.audio.clip import AudioError, Clip, Track, array_track
from promptsv.audio.sources import track_of
from promptsv.base import limits
from promptsv.base.unscorable import Unscorable

_SILENT_RANGE = 6 / 32768
_SEGMENT_OVERSHOOT_SECONDS = 0.5  # as in Kaldi's extract-segments
_HIGHEST_KEPT_RATE = 48_000
_KEPT_BLOCKS = 128  # more than this of several channels is decoded twice instead


def read_audio(clip: Clip, rate: int, most_seconds: float = limits.MAX_SECONDS) -> np.ndarray:
    """The clip as float32 mono samples. An empty file gives no samples."""
    return read_track(clip, track_of(clip), rate, most_seconds)


def read_native(clip: Clip) -> tuple[np.ndarray, int]:
    """The clip as float32 mono samples at its own rate, up to 48 kHz, and that rate."""
    track = track_of(clip)
    rate = min(int(track.rate), _HIGHEST_KEPT_RATE)
    return read_track(clip, track, rate, limits.MAX_SECONDS), rate


def duration(clip: Clip) -> float:
    """In seconds, by decoding."""
    samples, rate = read_native(clip)
    return len(samples) / rate


def native_rate(clip: Clip) -> int:
    track = track_of(clip)
    return track.recorded_rate or int(track.rate)


def conform(
    samples: np.ndarray, rate: float, target_rate: int, most_seconds: float = limits.MAX_SECONDS
) -> np.ndarray:
    """Integer or float samples, with any channels along the shorter axis, as float32 mono."""
    samples = np.asarray(samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "iuf":
        what = f"the audio is an array of {samples.dtype} with shape {samples.shape}"
        raise AudioError(what, "Pass integers or floats, as [samples] or [samples, channels]")
    if samples.ndim == 1 or samples.size == 0:
        samples = samples.reshape(-1, 1)
    elif samples.shape[0] < samples.shape[1]:
        samples = samples.T
    if samples.itemsize > 2 and samples.dtype.kind != "f" and samples.size:
        middle = 1 << (8 * samples.itemsize - 1) if samples.dtype.kind == "u" else 0
        peak = max(int(samples.max()) - middle, middle - int(samples.min()))
        bits = 16 if peak <= 1 << 15 else 32  # arrays of a wide type often hold 16-bit values
        samples = _floats("the audio", samples, bits)
    return read_track(Clip("the audio"), array_track(samples, rate), target_rate, most_seconds)


def unusable_reason(samples: np.ndarray, rate: int) -> Unscorable | None:
    """Why the samples cannot hold a spoken prompt, if they cannot."""
    if len(samples) == 0 or float(samples.max()) - float(samples.min()) < _SILENT_RANGE:
        return Unscorable.NO_SPEECH
    return Unscorable.TOO_SHORT if len(samples) < limits.MIN_SECONDS * rate else None


def read_track(clip: Clip, track: Track, rate: int, most_seconds: float) -> np.ndarray:
    """As `read_audio`, once the clip's recording is open."""
    name = str(clip)
    if not limits.MIN_RATE <= track.rate <= limits.MAX_RATE:
        remedy = f"Use a rate from {limits.MIN_RATE} to {limits.MAX_RATE} Hz"
        raise AudioError(f"{name} has a sample rate of {track.rate:g} Hz", remedy)
    if track.channels > limits.MAX_CHANNELS:
        remedy = f"Keep at most {limits.MAX_CHANNELS}"
        raise AudioError(f"{name} has {track.channels} channels", remedy)
    if (clip.channel or 0) >= track.channels:
        what = f"{name} has no channel {clip.channel}, but only {track.channels}"
        raise AudioError(what, "Correct the fifth field in segments, which counts from 0")
    stated = (track.promised / track.rate if clip.end is None else clip.end) - clip.start
    if stated > most_seconds:
        raise _too_long(name, f"{stated:.0f}", most_seconds)
    channel, blocks = clip.channel or 0, _span(clip, track, most_seconds)
    if track.channels > 1 and clip.channel is None:
        kept = list(islice(blocks, _KEPT_BLOCKS))
        channel = speech_channel(chain(kept, blocks), int(track.rate))
        blocks = iter(kept) if len(kept) < _KEPT_BLOCKS else _span(clip, track, most_seconds)
    return _resampled((block[:, channel] for block in blocks), track.rate, rate)


def _span(clip: Clip, track: Track, most_seconds: float) -> Iterator[np.ndarray]:
    """The clip's blocks as floats. Decoding stops as soon as the limit is passed."""
    first, count = round(clip.start * track.rate), 0
    wanted = math.inf if clip.end is None else round(clip.end * track.rate) - first
    for block in track.blocks(first):
        block = block[: int(min(len(block), wanted - count))]
        count += len(block)
        if clip.end is None and count > most_seconds * track.rate:
            raise _too_long(str(clip), f"over {most_seconds:g}", most_seconds)
        if len(block):
            yield _floats(str(clip), block, 8 * block.itemsize)
        if count == wanted:
            return
    length = first + count if count or not first else sum(map(len, track.blocks(0)))
    reach = max(clip.start, (clip.end or 0) - _SEGMENT_OVERSHOOT_SECONDS)
    if reach > (seconds := length / track.rate) + 1 / limits.MIN_RATE:
        what = f"a segment reaches {clip.end or clip.start:g} s, but {clip} lasts {seconds:g} s"
        raise AudioError(what, "Correct the times in segments, which are in seconds")


def _resampled(blocks: Iterable[np.ndarray], rate: float, target_rate: int) -> np.ndarray:
    pieces: Iterable[np.ndarray] = (np.ascontiguousarray(block, np.float32) for block in blocks)
    nothing = np.zeros(0, np.float32)
    if rate != target_rate:
        import soxr

        stream = soxr.ResampleStream(rate, target_rate, 1)
        pieces = [*map(stream.resample_chunk, pieces), stream.resample_chunk(nothing, last=True)]
    pieces = list(pieces) or [nothing]
    is_own = len(pieces) == 1 and pieces[0].flags.writeable  # and not a file's mapped bytes
    return pieces[0] if is_own else np.concatenate(pieces)  # a copy doubles the time


def _floats(name: str, samples: np.ndarray, bits: int) -> np.ndarray:
    """On the scale of -1 to 1."""
    if samples.dtype.kind == "f":
        if not float(np.abs(samples).max()) < 1e15:  # nor NaN; larger values overflow when squared
            raise AudioError(f"{name} holds NaN or infinite samples", "Record or export it again")
        return samples
    floats = samples.astype(np.float32)
    if samples.dtype.kind == "u":
        floats -= 2.0 ** (8 * samples.itemsize - 1)
    floats *= np.float32(2.0 ** (1 - bits))
    return floats


def _too_long(name: str, seconds: str, most_seconds: float) -> AudioError:
    what = f"{name} lasts {seconds} s, and the limit is {most_seconds:g} s"
    return AudioError(what, "Make it shorter; in a dataset, a segments file can cut it up")
