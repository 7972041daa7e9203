"""Prompts that are bound to a name, expire, and can be answered once, with limited attempts."""

import random
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from promptsv.verifier.errors import InvalidChallenge, StoreError
from promptsv.verifier.rate_limit import RateLimit, delete_counts, expiring_record
from promptsv.verifier.results import Challenge
from promptsv.verifier.sealed import seal
from promptsv.verifier.stores import Store

_KIND = "challenge"
_ID_BYTES = 16
_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")
_MOST_SWEPT, _MOST_SPARED = 64, 8
# Without a limit, someone could draw until a prompt fits the recordings that they have.
_DRAWS_AN_ATTEMPT = 20


def _readable(store: Store, ids: Iterable[str]) -> Iterator[tuple[str, dict]]:
    """One person's challenge must not make another's call fail."""
    for id_ in ids:
        with suppress(StoreError):
            yield id_, expiring_record(store, _KIND, id_)


def delete_challenges(store: Store, name: str) -> None:
    """With the counts of the name's attempts."""
    for id_, fields in _readable(store, store.versions(_KIND, None)):
        if fields.get("name") == name:
            store.delete(_KIND, id_)
    delete_counts(store, name)


@dataclass(frozen=True)
class Challenges:
    """Names are spelt as they are stored."""

    store: Store
    seconds: float  # for which a challenge can be answered
    attempts: int  # that may fail within `lockout_seconds`
    lockout_seconds: float

    @property
    def answers(self) -> RateLimit:
        return RateLimit(self.store, "answer", self.attempts, self.lockout_seconds)

    @property
    def _draws(self) -> RateLimit:
        times = _DRAWS_AN_ATTEMPT * self.attempts
        return RateLimit(self.store, "draw", times, self.lockout_seconds)

    def issue(self, name: str, prompt: str) -> Challenge:
        self.answers.check(name)
        self._draws.use(name)
        self._sweep()
        id_, expires = secrets.token_hex(_ID_BYTES), time.time() + self.seconds
        fields = {"name": name, "prompt": prompt, "expires": expires}
        self.store.put(_KIND, id_, seal(fields), False)
        return Challenge(id_, name, prompt, expires)

    def check(self, name: str, id_: str) -> None:
        """Refuse early an answer that could not count. It uses nothing up."""
        self._prompt(name, id_)
        self.answers.check(name)

    def take(self, name: str, id_: str) -> str:
        """Use up the challenge. Gives the prompt."""
        prompt = self._prompt(name, id_)
        if not self.store.delete(_KIND, id_):
            raise _invalid(name)
        return prompt

    def forgive(self, name: str) -> None:
        for limit in (self.answers, self._draws):
            limit.reset(name, at_least=self.attempts)

    def _prompt(self, name: str, id_: str) -> str:
        is_id = isinstance(id_, str) and _ID.fullmatch(id_)
        fields = expiring_record(self.store, _KIND, id_) if is_id else {}
        if fields.get("name") != name or fields["expires"] <= time.time():
            raise _invalid(name)
        return fields["prompt"]

    def _sweep(self) -> None:
        """Delete the expired ones of a random sample, which ends early if many are live."""
        ids, spared = list(self.store.versions(_KIND, None)), 0
        sample = random.SystemRandom().sample(ids, min(len(ids), _MOST_SWEPT))
        for id_, fields in _readable(self.store, sample):
            if fields.get("expires", 0) <= time.time():
                with suppress(StoreError):
                    self.store.delete(_KIND, id_)
            elif (spared := spared + 1) == _MOST_SPARED:
                break


def _invalid(name: str) -> InvalidChallenge:
    return InvalidChallenge(
        f"This challenge has expired, has been answered, or was not given to {name!r}. "
        "Ask for a new one."
    )
