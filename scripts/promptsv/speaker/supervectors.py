"""Compare channel-compensated supervectors class by class, with adaptive S-norm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from promptsv.speaker.eigenchannels import Eigenchannels
from promptsv.speaker.frames import Statistics
from promptsv.speaker.vectors import group_sums, unit

NO_ONE = -1
_OWN_VOICE_LEAD = 0.25
_NEAREST_VOICES, _NEAREST_TESTS = 40, 100
_COHORT_TESTS = 1000
_LEAST_OVERLAP = 0.3  # Too few shared classes say little, however alike they are.

type _Vectors = tuple[np.ndarray, np.ndarray]  # [n, classes x d], and its length in each class


@dataclass(frozen=True, eq=False)
class Supervectors:
    """Its rows hold a unit vector, then the mean and deviation of its best cohort scores."""

    eigenchannels: Eigenchannels
    cohort_voices: np.ndarray  # [speakers, d]
    cohort_tests: np.ndarray  # [recordings, d], in half precision

    STORED_AS = ("channel", "cohort_voices", "cohort_tests")

    @property
    def width(self) -> int:
        return self.cohort_voices.shape[1] + 2

    @cached_property
    def _voices(self) -> _Vectors:
        return self._by_class(self.cohort_voices)

    @cached_property
    def _tests(self) -> _Vectors:
        return self._by_class(self.cohort_tests.astype(np.float32))

    @cached_property
    def _speakers_of_tests(self) -> np.ndarray:
        return _similarity(self._tests, self._voices).argmax(axis=1)

    def _by_class(self, vectors: np.ndarray) -> _Vectors:
        classes = vectors.reshape(len(vectors), *self.eigenchannels.centre.shape)
        return vectors, np.sqrt(np.einsum("ncd,ncd->nc", classes, classes))

    def _against_voices(self, vectors: np.ndarray) -> np.ndarray:
        return _similarity(self._by_class(vectors), self._voices)

    def extract(self, statistics: Statistics) -> np.ndarray:
        vectors = self.eigenchannels.supervectors(statistics)
        return np.hstack([vectors, _best_moments(self._against_voices(vectors), _NEAREST_VOICES)])

    def cohort_speaker(self, summed: np.ndarray) -> int:
        """The cohort's speaker who said it, or NO_ONE. They must not count against themself."""
        (scores,) = self._against_voices(unit(summed[:, :-2]))
        usual = np.median(np.sort(scores)[-_NEAREST_VOICES:])
        return int(scores.argmax()) if scores.max() - usual > _OWN_VOICE_LEAD else NO_ONE

    def enroll(self, summed: np.ndarray, cohort_speaker: int = NO_ONE) -> np.ndarray:
        """[1, width], from the sum of a person's rows."""
        vector = unit(summed[:, :-2])
        scores = _similarity(self._by_class(vector), self._tests)
        if cohort_speaker != NO_ONE:
            scores = scores[:, self._speakers_of_tests != cohort_speaker]
        return np.hstack([vector, _best_moments(scores, _NEAREST_TESTS)])

    def similarity(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _similarity(self._by_class(a[:, :-2]), self._by_class(b[:, :-2]))

    def score(
        self, voices: np.ndarray, tests: np.ndarray, cohort_speakers: Sequence[int] = ()
    ) -> np.ndarray:
        raw = self.similarity(voices.astype(np.float64), tests.astype(np.float64))
        z_norm = (raw - voices[:, -2:-1]) / voices[:, -1:]
        t_norm = (raw - tests[:, -2]) / tests[:, -1]
        if own := {n: speaker for n, speaker in enumerate(cohort_speakers) if speaker != NO_ONE}:
            scores = self._against_voices(tests[:, :-2])
            for n, speaker in own.items():
                mean, deviation = _best_moments(np.delete(scores, speaker, 1), _NEAREST_VOICES).T
                t_norm[n] = (raw[n] - mean) / deviation
        return (z_norm + t_norm) / 2

    @classmethod
    def fit(cls, statistics: Statistics, speakers: np.ndarray, is_enrolled: np.ndarray) -> Self:
        eigenchannels = Eigenchannels.fit(statistics, speakers)
        enrolled = eigenchannels.supervectors(statistics[is_enrolled])
        some = np.random.default_rng(0).permutation(len(speakers))[:_COHORT_TESTS]
        tests = eigenchannels.supervectors(statistics[some]).astype(np.float16)
        return cls(eigenchannels, unit(group_sums(enrolled, speakers[is_enrolled])), tests)


def _similarity(a: _Vectors, b: _Vectors) -> np.ndarray:
    """The cosine within each class, averaged over the classes that both vectors hold.

    The plain cosine would rise for anyone who says the words of the enrollment.
    """
    return (a[0] @ b[0].T) / np.maximum(a[1] @ b[1].T, _LEAST_OVERLAP)


def _best_moments(scores: np.ndarray, nearest: int) -> np.ndarray:
    """[n, cohort] -> [n, 2]: the mean and deviation of each one's best scores."""
    best = np.sort(scores, axis=1)[:, -nearest:]
    return np.column_stack([best.mean(axis=1), np.maximum(best.std(axis=1), 1e-3)])
