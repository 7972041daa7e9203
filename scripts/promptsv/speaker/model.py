"""The trained `speaker` system, as the pipeline and the verifier both use it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from promptsv import model_files
from promptsv.calibration import Calibration, NontargetSummary
from promptsv.errors import PromptsvError
from promptsv.speaker.frames import FrameModel, Statistics
from promptsv.speaker.subsystems import Embeddings, Supervectors


@dataclass(frozen=True, eq=False)
class Subsystems:
    """A row holds each subsystem's numbers in turn, and last the seconds of speech."""

    supervectors: list[Supervectors]
    embeddings: list[Embeddings]  # one or none

    STORED_AS = ("supervectors", "embeddings")

    @property
    def width(self) -> int:
        return sum(subsystem.width for subsystem, _ in self._columns()) + 1

    def _columns(self) -> Iterator[tuple[Supervectors | Embeddings, slice]]:
        start = 0
        every: list[Supervectors | Embeddings] = [*self.supervectors, *self.embeddings]
        for subsystem in every:
            yield subsystem, slice(start, start + subsystem.width)
            start += subsystem.width

    def represent(
        self, statistics: Sequence[Statistics], embeddings: np.ndarray | None
    ) -> np.ndarray:
        parts = [s.represent(own) for s, own in zip(self.supervectors, statistics, strict=True)]
        for subsystem in self.embeddings:
            if embeddings is None or embeddings.shape[1] != subsystem.width:
                raise PromptsvError(
                    "This voice model needs the embedding that it was trained with."
                )
            parts.append(subsystem.represent(embeddings))
        seconds = statistics[0].counts.sum(axis=1, keepdims=True) / FRAMES_PER_SECOND
        return np.hstack([*parts, seconds], dtype=np.float32)

    def enroll(self, rows: np.ndarray) -> np.ndarray:
        parts = [subsystem.enroll(rows[:, columns]) for subsystem, columns in self._columns()]
        return np.hstack([*parts, rows[:, -1].sum()], dtype=np.float32)

    def score(self, voiceprints: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[models, tests, subsystems]"""
        scores = [s.score(voiceprints[:, own], rows[:, own]) for s, own in self._columns()]
        return np.stack(scores, axis=-1)


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    """Representations and voiceprints are float32 vectors of `width`. Threads may share a model."""

    frames: FrameModel
    subsystems: Subsystems
    calibration: Calibration
    imposters: NontargetSummary  # held-out LLRs of speakers who resemble the claimed one

    STORED_AS = ("frames", "subsystems", "calibration", "imposters")

    @property
    def width(self) -> int:
        return self.subsystems.width

    @property
    def needs_embedding(self) -> bool:
        return bool(self.subsystems.embeddings)

    def represent(self, static: np.ndarray, embedding: np.ndarray | None = None) -> np.ndarray:
        """One recording, from its cepstra [frames, d] and what an `Embedder` made of it."""
        embeddings = None if embedding is None else embedding.reshape(1, -1)
        return self.subsystems.represent(self.frames.statistics(static), embeddings)[0]

    def enroll(self, representations: Sequence[np.ndarray]) -> np.ndarray:
        return self.subsystems.enroll(np.asarray(representations))

    def score(
        self,
        voiceprints: Sequence[np.ndarray] | np.ndarray,
        representations: Sequence[np.ndarray] | np.ndarray,
    ) -> np.ndarray:
        """Log-likelihood ratios of the same voice to another: [voiceprints, representations]"""
        raw = self.subsystems.score(np.asarray(voiceprints), np.asarray(representations))
        return self.calibration(raw)

    def save(self, folder: Path) -> None:
        model_files.save(self, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return model_files.load(cls, folder)


def speech_seconds(vector: np.ndarray) -> float:
    """How much speech a representation or a voiceprint was made from."""
    return float(vector[-1])
