"""The voice threshold of a login, from a model of an imposter's score given the other people.

What the background never showed, such as a language or a studio, is shared by the people there and
counts as likeness. It raises an answer's scores against them as much as against the claim.
docs/recommended.md gives the equations.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from statistics import NormalDist
from typing import Self

import numpy as np

from promptsv.speaker.bandwidth import NARROW_FRONT_END, Band
from promptsv.speaker.model import BandModel, Voice

COHORT_SIZE, POOL_SIZE = 8, 256  # A cohort is taken from a pool, which samples a large store.
NUMBERS = "imposter_models.json"  # written by benchmarks/cohort.py


def kind_of(model: BandModel, band: Band) -> str:
    """Format 1 scores narrow-band speech with its wideband model, to which all of it is alike."""
    if band is Band.NARROW and model.front_end != NARROW_FRONT_END and model.frames:
        return "supervectors, other band"
    return f"{'supervectors' if model.frames else 'embedding'}, {band}"


@dataclass(frozen=True)
class ImposterModel:
    """A normal distribution, in standard units of the background's imposters."""

    best: int  # of the answer's scores against the cohort, which are averaged
    answer_weight: float  # of that mean
    offset: float
    prior: float  # the mean without a cohort, which stands for the worst place
    prior_people: float  # that the prior counts as
    own_weight: float  # in the prior, of how far the enrollment's own score exceeds `usual_own`
    usual_own: float  # that of the mildest place, which an unknown one is taken for
    deviation: float
    one_person: float  # the share of their reliability at which two voices are one person's

    @classmethod
    @cache
    def of(cls, kind: str) -> Self:
        return cls(**json.loads((files(__package__) / NUMBERS).read_bytes())[kind])

    def threshold(self, answers: np.ndarray, own: float, rate: float) -> np.ndarray:
        """What `rate` of the imposters exceed, from the answers' scores [cohort, answers]."""
        prior = self.prior + self.own_weight * np.nan_to_num(own - self.usual_own)
        mean = np.full(answers.shape[1], prior)
        if people := len(answers):
            best = np.sort(answers, axis=0)[-self.best :].mean(axis=0)
            seen = self.answer_weight * best + self.offset
            mean += people / (people + self.prior_people) * (seen - mean)
        return mean - NormalDist().inv_cdf(rate) * self.deviation


@dataclass(frozen=True, eq=False)
class Pool:
    """The other voices of one band, some of which may be the same person's."""

    model: BandModel
    imposters: ImposterModel
    voices: Sequence[Voice]

    @classmethod
    def of(cls, model: BandModel, band: Band, voices: Sequence[Voice]) -> Self:
        return cls(model, ImposterModel.of(kind_of(model, band)), voices)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.array([voice.vector for voice in self.voices])

    def _similarity(self, voices: Sequence[Voice]) -> tuple[np.ndarray, np.ndarray]:
        """[voices, pool] cosines, and whether they are as high as one person's would be."""
        cosines = self.model.subsystems.similarity([own.vector for own in voices], self._vectors)
        first, second = ([voice.reliability for voice in own] for own in (voices, self.voices))
        return cosines, cosines > self.imposters.one_person * np.outer(first, second) ** 0.5

    @cached_property
    def _persons(self) -> np.ndarray:
        """For each voice, the first of its person. It must match that one, so no chains form."""
        persons, (_, is_same) = np.arange(len(self.voices)), self._similarity(self.voices)
        for n in range(len(persons)):
            if persons[n] == n:
                persons[n:][is_same[n, n:] & (persons[n:] == np.arange(n, len(persons)))] = n
        return persons

    def people(self, claimed: Voice, allowed: np.ndarray) -> np.ndarray:
        """The place of each other person's voice, from the most alike to the least."""
        if not self.voices:
            return np.zeros(0, int)
        (cosines,), (is_own,) = self._similarity([claimed])
        places = np.flatnonzero(allowed & ~is_own)
        places = places[np.argsort(-cosines[places], kind="stable")]
        return places[np.sort(np.unique(self._persons[places], return_index=True)[1])]

    def scores(self, places: Iterable[int], answers: np.ndarray) -> np.ndarray:
        """[places, answers] in standard units."""
        if not (voices := [self.voices[place] for place in places]):
            return np.zeros((0, len(answers)))
        return self.model.imposters.standardised(self.model.score(voices, answers))

    def thresholds(self, claimed: Voice, scores: np.ndarray, rate: float) -> np.ndarray:
        """The LLR that each answer must exceed, from its `scores` against a cohort."""
        median, deviation = self.model.imposters.moments
        own = (claimed.own_llr - median) / deviation
        return median + deviation * self.imposters.threshold(scores, own, rate)
