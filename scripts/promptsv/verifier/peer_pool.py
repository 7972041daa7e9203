"""A sample of the store's people, kept in memory and checked against the store at every use."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from promptsv.errors import PromptsvError
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import Voice
from promptsv.speaker.peers import ENOUGH_PEERS, MOST_PEERS, Peers, by_person
from promptsv.speaker.voiceprint import Voiceprint
from promptsv.verifier.folder import Models
from promptsv.verifier.records import Kind, Records
from promptsv.verifier.stores import Store
from promptsv.verifier.voiceprints import voiceprint_of

# A sample grows while it has too few peers, as among many copies of a voice or in another band.
_SAMPLE_SIZES = (MOST_PEERS, 4 * MOST_PEERS, 16 * MOST_PEERS)

type _Key = tuple[Kind, str, Hashable]  # with a name and a version


@dataclass(frozen=True, eq=False)
class Comparison:
    """The peers of one claim."""

    claimed: Voice
    peers: Peers
    people: Sequence[np.ndarray]

    def threshold(self, row: np.ndarray, rate: float) -> tuple[float, int]:
        """The voice LLR that this answer must exceed, and how many peers that rests on."""
        grids = self.peers.llrs([row]), self.peers.excess(self.claimed)
        llrs, excess = (by_person(grid, self.people) for grid in grids)
        threshold, count = self.peers.thresholds(self.claimed, llrs, excess, rate)
        return float(threshold[0]), int(count[0])


class PeerPool:
    """Threads may share it, since each of its caches is replaced whole."""

    def __init__(self, models: Models, store: Store) -> None:
        self._models, self._store = models, store
        self._voiceprints: dict[int, dict[_Key, Voiceprint]] = {}
        self._peers: dict[tuple[Band, int], tuple[list[_Key], Peers]] = {}

    def compare(self, own: tuple[Kind, str], band: Band, claimed: Voice) -> Comparison:
        """`own` is the claimed person's record, which is no peer."""
        for size in _SAMPLE_SIZES:
            sample = self._sample(size)
            keys = [key for key, voiceprint in sample.items() if band in voiceprint]
            if (known := self._peers.get((band, size))) is None or known[0] != keys:
                voices = [sample[key][band] for key in keys]
                known = keys, Peers(self._models.voice.bands[band], band, voices)
            _, peers = self._peers[band, size] = known
            people = peers.people(claimed, np.array([key[:2] != own for key in keys], bool))
            if len(people) >= ENOUGH_PEERS or len(sample) < size:
                break
        return Comparison(claimed, peers, people)

    def _sample(self, size: int) -> dict[_Key, Voiceprint]:
        known, kinds = self._voiceprints.get(size, {}), (Kind.REFERENCE, Kind.VOICEPRINT)
        keys = [(k, *own) for k in kinds for own in self._store.versions(k.value, size).items()]
        sample = {key: known[key] if key in known else self._read(*key[:2]) for key in keys}
        self._voiceprints[size] = sample
        return sample

    def _read(self, kind: Kind, name: str) -> Voiceprint:
        """One that is damaged, gone or another verifier's must not keep others from logging in."""
        try:
            fields = Records(self._store, kind).read(name, self._models.identity)
        except PromptsvError:
            return {}
        return voiceprint_of(fields, self._models.voice.bands)
