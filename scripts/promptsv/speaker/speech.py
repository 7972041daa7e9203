"""From a recording's samples to its embeddings, in whichever band a comparison needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND, FrontEnd
from promptsv.audio.reading import conform
from promptsv.base.limits import MAX_SECONDS
from promptsv.speaker.bandwidth import NARROW_FRONT_END, Band, band_of, narrow_copy
from promptsv.speaker.embedding import Embedder, filter_banks
from promptsv.speaker.model import SpeakerModel
from promptsv.speaker.pauses import loud_frames, without_long_pauses


@dataclass(frozen=True, eq=False)
class Extractor:
    """All that makes embeddings, for one thread at a time."""

    model: SpeakerModel
    embedder: Embedder | None
    features: Callable[[FrontEnd, np.ndarray], np.ndarray]

    def extract(
        self,
        band: Band,
        samples: np.ndarray,
        rate: int,
        static: np.ndarray | None = None,
        pretrained: np.ndarray | None = None,
    ) -> np.ndarray:
        def features(front_end: FrontEnd) -> np.ndarray:
            return self.features(front_end, conform(samples, rate, front_end.rate))

        model, statistics = self.model.bands[band], []
        if model.frames and model.front_end:
            static = features(model.front_end) if static is None else static
            statistics = [each[None] for each in model.frames.statistics(static)]
        if self.embedder and pretrained is None:
            pretrained = self.embedder(features(filter_banks(model.embedding_window)))
        speech = statistics[0][..., 0] if statistics else loud_frames(samples, rate)
        given = [] if pretrained is None else [pretrained[None]]
        return model.subsystems.extract(statistics, given, [speech.sum() / FRAMES_PER_SECOND])[0]


class Speech:
    """A usable recording at the model's rate. Its cepstra or pretrained vector may be known."""

    def __init__(
        self,
        extractor: Extractor,
        recorded: np.ndarray,
        static: np.ndarray | None = None,
        pretrained: np.ndarray | None = None,
        most_seconds: int = MAX_SECONDS,
    ) -> None:
        self.extractor, self._rate = extractor, extractor.model.rate
        self.samples = without_long_pauses(recorded, self._rate)[: most_seconds * self._rate]
        self._known = (static, pretrained) if len(self.samples) == len(recorded) else ()
        self.band, self.seconds = band_of(self.samples, self._rate), len(self.samples) / self._rate
        self.embeddings: dict[Band, np.ndarray] = {}

    def stretch(self, start: float, seconds: float) -> Self:
        first = round(start * self._rate)
        return type(self)(self.extractor, self.samples[first:][: round(seconds * self._rate)])

    @cached_property
    def halves(self) -> list[Self]:
        return [self.stretch(start, self.seconds / 2) for start in (0, self.seconds / 2)]

    def embedding(self, band: Band) -> np.ndarray:
        if band in self.embeddings:
            return self.embeddings[band]
        if band is Band.WIDE or (band is self.band and not self.extractor.model.wide.frames):
            found = self.extractor.extract(band, self.samples, self._rate, *self._known)
        else:
            found = self.narrow_embedding()
        return self.embeddings.setdefault(band, found)

    def narrow_embedding(self, by_telephone: bool = False) -> np.ndarray:
        samples = narrow_copy(self.samples, self._rate, by_telephone)
        return self.extractor.extract(Band.NARROW, samples, NARROW_FRONT_END.rate)
