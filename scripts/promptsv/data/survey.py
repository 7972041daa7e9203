"""Decoding a dataset's audio, each clip once, to learn whether it can be used and what it holds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from promptsv.audio.clip import AudioError, Clip
from promptsv.audio.reading import read_native, unusable_reason
from promptsv.audio.sources import source_digest
from promptsv.base.unscorable import Unscorable
from promptsv.data.dataset import Utterance

_SHARED_PADDING_SECONDS = 0.1  # neighbouring segments often share a little silence
_COMPARED_STEP = 16  # recordings that agree in their length and in every 16th sample are one


class AudioSurvey:
    """`has_segments` says that clips may overlap, and so whole recordings must be compared too."""

    def __init__(self, threads: int, has_segments: bool) -> None:
        self._threads, self._has_segments = threads, has_segments
        self.faults: dict[Clip, AudioError] = {}
        self.unusable: dict[Clip, Unscorable] = {}
        # What a clip's samples and its recording's bytes come to, only if it is usable: silent
        # files are alike without being one recording.
        self._samples: dict[Clip, object] = {}
        self._sources: dict[Clip, str] = {}

    def add(self, utterances: Iterable[Utterance]) -> None:
        by_recording = defaultdict(list)
        for clip in {u.clip for u in utterances}.difference(self._samples):
            by_recording[clip.whole].append(clip)
        recordings, count = list(by_recording.values()), self._threads
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(self._decode, (recordings[n::count] for n in range(count))))

    def _decode(self, recordings: Iterable[Sequence[Clip]]) -> None:
        for clips in recordings:
            source = ""
            for clip in clips:
                self._samples[clip] = clip
                try:
                    samples, rate = read_native(clip)
                    source = source or (source_digest(clip) if self._has_segments else "")
                except AudioError as error:
                    self.faults[clip] = AudioError(error.what, error.remedy)  # without its frames
                    continue
                if reason := unusable_reason(samples, rate):
                    self.unusable[clip] = reason
                else:
                    self._samples[clip] = len(samples), hash(samples[::_COMPARED_STEP].tobytes())
                    self._sources[clip] = source

    def shared(
        self, these: Iterable[Utterance], those: Iterable[Utterance]
    ) -> Iterator[tuple[Utterance, Utterance]]:
        """The pairs with the same samples, or that overlap in one recording."""
        equal, by_source = defaultdict(list), defaultdict(list)
        for other in those:
            equal[self._samples.get(other.clip, other.clip)].append(other)
            if source := self._sources.get(other.clip):
                by_source[source].append(other)
        for u in these:
            yield from ((u, other) for other in equal.get(self._samples.get(u.clip, u.clip), ()))
            near = by_source.get(self._sources.get(u.clip, ""), ())
            yield from ((u, other) for other in near if _overlap(u.clip, other.clip))


def _overlap(one: Clip, other: Clip) -> bool:
    if one.channel != other.channel and None not in (one.channel, other.channel):
        return False
    end = min(one.end or math.inf, other.end or math.inf)
    return end - max(one.start, other.start) > _SHARED_PADDING_SECONDS
