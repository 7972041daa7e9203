"""The store's people, kept in memory, from whom each claim's cohort is taken."""

import heapq
import hmac
import secrets
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress

import numpy as np

from promptsv.speaker.bandwidth import Band
from promptsv.speaker.cohort import POOL_SIZE, Pool
from promptsv.speaker.model import Voice
from promptsv.speaker.voiceprint import Voiceprint
from promptsv.verifier.errors import StoreError
from promptsv.verifier.folder import Models
from promptsv.verifier.records import Kind, Records
from promptsv.verifier.stores import Store
from promptsv.verifier.voiceprints import voiceprint_of

_SAMPLE_SECONDS = 60  # Listing a large store takes about as long as a login.

type _Key = tuple[Kind, str, Hashable]  # with a name and a version


class Cohorts:
    """Threads may share it, since each of its caches is replaced whole."""

    def __init__(self, models: Models, store: Store) -> None:
        self._models, self._store, self._secret = models, store, secrets.token_bytes()
        self._samples: dict[Kind, tuple[float, Mapping[str, Hashable]]] = {}
        self._voiceprints: dict[_Key, Voiceprint] = {}
        self._pools: dict[Band, tuple[list[_Key], Pool]] = {}

    def around(self, own: tuple[Kind, str], band: Band, claimed: Voice) -> tuple[Pool, np.ndarray]:
        """A pool and its `people`. `own` is the claimed person's record, which is none of them."""
        voiceprints = self._current()
        keys = [key for key, voiceprint in voiceprints.items() if band in voiceprint]
        if (known := self._pools.get(band)) is None or known[0] != keys:
            voices = [voiceprints[key][band] for key in keys]
            known = keys, Pool.of(self._models.voice.bands[band], band, voices)
        _, pool = self._pools[band] = known
        return pool, pool.people(claimed, np.array([key[:2] != own for key in keys], bool))

    def _versions(self, kind: Kind) -> Mapping[str, Hashable]:
        """Of everyone as they are now, or in a large store, of a recent sample."""
        expires, versions = self._samples.get(kind, (0, {}))
        if time.monotonic() > expires:
            versions = self._store.versions(kind.value, None)
            if len(versions) > POOL_SIZE:
                versions = dict(heapq.nsmallest(POOL_SIZE, versions.items(), key=self._rank))
                self._samples[kind] = time.monotonic() + _SAMPLE_SECONDS, versions
        return versions

    def _rank(self, item: tuple[str, Hashable]) -> bytes:
        """Without the secret, no name is likelier to be sampled."""
        return hmac.digest(self._secret, item[0].encode(errors="replace"), "sha256")

    def _current(self) -> dict[_Key, Voiceprint]:
        """What cannot be read keeps no one else from logging in, and is tried again next time."""
        known, found = self._voiceprints, {}
        for kind in (Kind.REFERENCE, Kind.VOICEPRINT):
            with suppress(StoreError):
                for name, version in sorted(self._versions(kind).items()):
                    key = kind, name, version
                    with suppress(StoreError):
                        found[key] = known[key] if key in known else self._read(kind, name)
        self._voiceprints = found
        return found

    def _read(self, kind: Kind, name: str) -> Voiceprint:
        fields = Records(self._store, kind).usable(name, self._models.identities)
        return voiceprint_of(fields, self._models)
