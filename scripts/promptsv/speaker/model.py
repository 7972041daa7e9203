"""The trained `speaker` system, as the pipeline and the verifier both use it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kaldi_local.features import FrontEnd
from promptsv.learning import model_files
from promptsv.learning.calibration import Calibration, NontargetSummary
from promptsv.speaker.bandwidth import Band, bands_at
from promptsv.speaker.embedding import Projection
from promptsv.speaker.frames import FrameModel, Statistics
from promptsv.speaker.supervectors import NO_ONE, Supervectors
from promptsv.speaker.vectors import dot_products, unit


@dataclass(frozen=True, eq=False)
class Voice:
    """A person's voiceprint in one band."""

    vector: np.ndarray  # laid out as an embedding
    cohort_speaker: int = NO_ONE  # if the person is one of the background's speakers
    own_llr: float = math.nan  # of supervectors: a short answer's, in the enrollment's session
    reliability: float = 1  # its similarity to another voiceprint from that session


@dataclass(frozen=True, eq=False)
class Subsystems:
    """An embedding holds any supervectors, any pretrained vector, and the seconds of speech."""

    supervectors: list[Supervectors]
    projections: list[Projection]  # one or none; only formats 1 and 2 have both kinds

    STORED_AS = ("supervectors", "embeddings")

    def _parts(self, embeddings: ArrayLike) -> list[np.ndarray]:
        ends = np.cumsum([each.width for each in self.supervectors])
        return np.hsplit(np.asarray(embeddings), [*ends, -1])

    def extract(
        self, statistics: Sequence[Statistics], pretrained: Sequence[np.ndarray], seconds: ArrayLike
    ) -> np.ndarray:
        """[n, width], from each subsystem's input for n recordings."""
        parts = [s.extract(own) for s, own in zip(self.supervectors, statistics, strict=True)]
        parts += [project(own) for project, own in zip(self.projections, pretrained, strict=True)]
        return np.column_stack([*parts, seconds]).astype(np.float32)

    def enroll(self, embeddings: ArrayLike) -> Voice:
        *sums, pretrained, seconds = self._parts(np.asarray(embeddings).sum(0, keepdims=True))
        own = self.supervectors[0].cohort_speaker(sums[0]) if sums else NO_ONE
        parts = [s.enroll(each, own) for s, each in zip(self.supervectors, sums, strict=True)]
        return Voice(np.hstack([*parts, unit(pretrained), seconds], dtype=np.float32)[0], own)

    def score(self, voices: Sequence[Voice], tests: ArrayLike) -> np.ndarray:
        """[voices, tests, subsystems]"""
        a, b = self._parts([voice.vector for voice in voices]), self._parts(tests)
        own = [voice.cohort_speaker for voice in voices]
        scores = [s.score(a[n], b[n], own) for n, s in enumerate(self.supervectors)]
        return np.stack(scores + [dot_products(a[-2], b[-2]) for _ in self.projections], axis=-1)

    def similarity(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """Cosines of embeddings or voices, in the subsystem that least hears channels."""
        a, b = self._parts(first), self._parts(second)
        return a[-2] @ b[-2].T if self.projections else self.supervectors[0].similarity(a[0], b[0])


@dataclass(frozen=True, eq=False)
class BandModel:
    """Scores voices in one band."""

    frames: FrameModel | None  # None without supervectors
    subsystems: Subsystems
    calibration: Calibration
    imposters: NontargetSummary  # held-out LLRs of speakers who resemble the claimed one
    front_end: FrontEnd | None = None  # of its cepstra; format 1 has it in the manifest
    embedding_window: str = "povey"

    STORED_AS = ("frames", "subsystems", "calibration", "imposters", "front_end", "window")

    def score(self, voices: Sequence[Voice], tests: ArrayLike) -> np.ndarray:
        """Log-likelihood ratios of the same voice to another: [voices, tests]"""
        return self.calibration(self.subsystems.score(voices, tests))


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    """A model for each band. Threads may share it."""

    bands: Mapping[Band, BandModel]

    @property
    def wide(self) -> BandModel:
        return self.bands[Band.WIDE]

    @property
    def rate(self) -> int:
        assert self.wide.front_end
        return self.wide.front_end.rate

    @property
    def has_one_space(self) -> bool:
        """Whether one band's embedding serves in the other, as a pretrained one does."""
        own = [each.matrix for m in self.bands.values() for each in m.subsystems.projections]
        return not self.wide.frames and np.array_equal(own[0], own[-1])

    def save(self, folder: Path) -> None:
        for band, model in self.bands.items():
            model_files.save(model, folder if band is Band.WIDE else folder / band)

    @classmethod
    def load(cls, folder: Path, front_end: FrontEnd | None = None) -> Self:
        """Format 1 has no narrow-band model, so its wideband one serves for both bands."""
        wide = model_files.load(BandModel, folder)
        wide = replace(wide, front_end=wide.front_end or front_end)
        assert wide.front_end
        bands = dict.fromkeys(bands_at(wide.front_end.rate), wide)
        if (folder / Band.NARROW).is_dir():
            bands[Band.NARROW] = model_files.load(BandModel, folder / Band.NARROW)
        return cls(bands)


def speech_seconds(vector: np.ndarray) -> float:
    """How much speech an embedding or a voice's vector was made from."""
    return float(vector[-1])
