"""The voice threshold of a login, from the other people of the same deployment.

What the background never showed, such as a language or a studio, is shared by everyone there and
counts as likeness. It raises an answer's scores against the peers as much as against the claim.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import BandModel, Voice

ENOUGH_PEERS, MOST_PEERS = 8, 64
# The peers' level is the middle of their best third. One more account cannot move that far.
_LEVEL = 5 / 6
_USUAL_RATE = 0.5
_LEAST_LEAD = 0.3  # of the way from the usual similarity to one


@dataclass(frozen=True)
class Margins:
    over_peers: float  # in spans, each from a usual imposter's LLR to the background's threshold
    floor: float  # in spans over the background's threshold, whatever the peers
    alone: float  # the same, with too few peers
    own_share: float  # with no peers, of the way from a usual imposter's LLR to `own_llr`
    one_person: float  # the share of their reliability at which two voices are one person's


# By whether a model has supervectors, which a shared channel misleads most, and an embedding.
_MARGINS = {
    (True, False): Margins(0.9, -0.15, 0.35, 0.9, 0.9),
    (True, True): Margins(1.05, 0.25, 0.4, 0.75, 0.7),
    (False, True): Margins(1.08, 0.25, 0.6, 0.55, 0.7),
}
_SECOND_BEST, _HIGH_OWN_LLR = 0.15, 0.3  # allowances, in spans
_ADAPTED = 0.08  # in spans: added answers raise imposters' scores a little too
# Format 1 has no `own_llr` and no narrow-band model, so its voices need these further spans.
_FORMAT_1_ALONE = {Band.WIDE: 0.65, Band.NARROW: 1.7}
_FORMAT_1_OVER_PEERS = {Band.WIDE: 0.05, Band.NARROW: 0.2}


@dataclass(frozen=True, eq=False)
class Peers:
    """Voices of one band, some of which may be the same person's."""

    model: BandModel
    band: Band
    voices: Sequence[Voice]

    @property
    def _margins(self) -> Margins:
        return _MARGINS[self.model.frames is not None, self.model.needs_embedding]

    @cached_property
    def _similarity(self) -> np.ndarray:
        return self._similarity_to(self.voices)

    def _similarity_to(self, others: Sequence[Voice]) -> np.ndarray:
        if not self.voices:
            return np.zeros((len(others), 0))
        vectors = ([voice.vector for voice in own] for own in (others, self.voices))
        return self.model.subsystems.similarity(*vectors)

    def people(self, claimed: Voice, allowed: np.ndarray) -> list[np.ndarray]:
        """For each person other than the claimed one, their places among the `allowed` voices."""
        places = np.flatnonzero(allowed)
        similarity = np.ones((len(places) + 1, len(places) + 1))
        similarity[1:, 1:] = self._similarity[np.ix_(places, places)]
        similarity[0, 1:] = similarity[1:, 0] = self._similarity_to([claimed])[0, places]
        voices = [claimed, *(self.voices[place] for place in places.tolist())]
        reliability = np.nan_to_num([voice.reliability for voice in voices], nan=1)
        expected = np.sqrt(np.outer(reliability, reliability))
        person = _grouped(similarity > self._margins.one_person * expected)
        person = _with_pairs_joined(person, similarity)
        return [places[person[1:] == first] for first in np.unique(person)[1:]]

    def llrs(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        """[voices, rows]"""
        return self.model.score(self.voices, rows) if self.voices else np.zeros((0, len(rows)))

    def excess(self, claimed: Voice) -> np.ndarray:
        """[voices, 1] how far the claimed voice's `own_llr` lies above each one's, or NaN."""
        return claimed.own_llr - np.array([voice.own_llr for voice in self.voices])[:, None]

    def thresholds(
        self, claimed: Voice, llrs: np.ndarray, excess: np.ndarray, rate: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """From `llrs` and `excess` by person: each answer's threshold, and its number of peers."""
        usual, at_home = usual_and_threshold(self.model, rate)
        span, margins, counts = at_home - usual, self._margins, np.full(llrs.shape[1], len(llrs))
        alone = (
            at_home + (margins.alone + _FORMAT_1_ALONE[self.band] * claimed.is_unmeasured) * span
        )
        own_share = margins.own_share * (1 - len(llrs) / (2 * ENOUGH_PEERS))
        alone = np.fmax(alone, usual + own_share * (claimed.own_llr - usual))
        if not len(llrs):
            return np.full(len(counts), alone), counts
        floor = at_home + margins.floor * span
        margin = margins.over_peers + _FORMAT_1_OVER_PEERS[self.band] * claimed.is_unmeasured
        threshold = np.maximum(_level(llrs, excess, span) + margin * span, floor)
        if self.band is Band.NARROW and any(voice.is_unmeasured for voice in self.voices):
            # Their band is unknown. They share the answer's only if it scores unusually well.
            counts[np.quantile(llrs, _LEVEL, axis=0) < usual + span / 2] = 0
        return np.where(counts < ENOUGH_PEERS, np.maximum(threshold, alone), threshold), counts


def _level(llrs: np.ndarray, excess: np.ndarray, span: float) -> np.ndarray:
    """What an imposter who resembles the claimed person would score, by three estimates.

    The last two cover a channel that few peers share, or none: it raises those few scores,
    and it makes the claimed person's own recordings unusually alike.
    """
    middle, level = np.quantile(llrs, [0.5, _LEVEL], axis=0)
    second_best = np.sort(llrs, axis=0)[-min(2, len(llrs))] - _SECOND_BEST * span
    by_own = middle + np.median(np.nan_to_num(excess), axis=0) - _HIGH_OWN_LLR * span
    return np.max([level, second_best, by_own], axis=0)


def usual_and_threshold(model: BandModel, rate: float) -> tuple[float, float]:
    """In the background: the LLR of a usual imposter, and that which `rate` of them exceed."""
    usual, threshold = (model.imposters.threshold(own).llr for own in (_USUAL_RATE, rate))
    return usual, max(usual, threshold)


def adapted_margin(model: BandModel, rate: float) -> float:
    """What a voice with added answers needs on top of its threshold."""
    usual, at_home = usual_and_threshold(model, rate)
    return _ADAPTED * (at_home - usual)


def by_person(llrs: np.ndarray, people: Sequence[np.ndarray]) -> np.ndarray:
    """[people, rows]. Each counts by their best account, so one more never lowers a threshold."""
    if not people:
        return llrs[:0]
    starts = np.cumsum([0, *map(len, people[:-1])])
    return np.fmax.reduceat(llrs[np.concatenate(people)], starts)


def _grouped(is_same: np.ndarray) -> np.ndarray:
    """For each voice, the first of its group. It must match that one, so groups form no chains."""
    first = np.arange(len(is_same))
    for n in np.flatnonzero(np.triu(is_same, 1).any(axis=1)):
        if first[n] == n:
            first[is_same[n] & (first == np.arange(len(first))) & (first > n)] = n
    return first


def _with_pairs_joined(person: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """One person on two days: two voices far more alike than either is to any third.

    People who share a channel are alike too, but there are usually more than two of them.
    """
    firsts, numbers = np.unique(person, return_inverse=True)
    if len(firsts) <= ENOUGH_PEERS // 2:
        return person
    among = similarity[np.ix_(firsts, firsts)]
    third = np.partition(among, -3, axis=1)[:, -3:-2]
    stands_out = among - third > _LEAST_LEAD * (1 - third)
    return firsts[_grouped(stands_out & stands_out.T)][numbers]
