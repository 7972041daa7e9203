"""Prompts that are bound to a name, expire, and can be answered once, with limited attempts."""

import hashlib
import math
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from promptsv.errors import PromptsvError
from promptsv.verifier.errors import InvalidChallenge, TooManyAttempts
from promptsv.verifier.records import Kind, checked_name
from promptsv.verifier.results import Challenge
from promptsv.verifier.sealed import seal, unseal
from promptsv.verifier.stores import Store

_ID_BYTES = 16
_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")
_SWEPT = 8  # records that each new challenge looks at, so that unanswered ones do not pile up


@dataclass(frozen=True)
class Challenges:
    store: Store
    seconds: float  # for which a challenge can be answered
    attempts: int  # that may fail within `lockout_seconds`
    lockout_seconds: float

    def issue(self, name: str, prompt: str) -> Challenge:
        ends = [self._expiry(Kind.ATTEMPT, slot) for slot in self._slots(name)]
        if min(ends) > time.time():
            raise _too_many(name, min(ends))
        for id_ in self.store.versions(Kind.CHALLENGE.value, _SWEPT):
            if self._expiry(Kind.CHALLENGE, id_) <= time.time():
                self.store.delete(Kind.CHALLENGE.value, id_)
        id_, expires = secrets.token_hex(_ID_BYTES), time.time() + self.seconds
        challenge = Challenge(id_, checked_name(name), prompt, expires)
        fields = {"name": challenge.name, "prompt": prompt, "expires": expires}
        self.store.put(Kind.CHALLENGE.value, id_, seal(fields), False)
        return challenge

    def take(self, name: str, id_: object) -> str:
        """Use up the challenge and one attempt, before any scoring. Gives the prompt."""
        is_id = isinstance(id_, str) and _ID.fullmatch(id_)
        fields = self._fields(Kind.CHALLENGE, str(id_)) if is_id else {}
        if not (
            fields.get("name") == checked_name(name)
            and self.store.delete(Kind.CHALLENGE.value, str(id_))
            and fields["expires"] > time.time()
        ):
            raise InvalidChallenge(
                f"This challenge has expired, has been answered, or was not given to {name!r}. "
                "Ask for a new one."
            )
        self._take_attempt(name)
        return fields["prompt"]

    def forgive(self, name: str) -> None:
        for slot in self._slots(name):
            self.store.delete(Kind.ATTEMPT.value, slot)

    def _take_attempt(self, name: str) -> None:
        """Each attempt is a record that only one caller can make, so none goes uncounted."""
        ends, attempt = [], seal({"expires": time.time() + self.lockout_seconds})
        for slot in self._slots(name):
            if 0 < (end := self._expiry(Kind.ATTEMPT, slot)) <= time.time():
                self.store.delete(Kind.ATTEMPT.value, slot)
            if self.store.put(Kind.ATTEMPT.value, slot, attempt, False):
                return
            ends.append(end)
        raise _too_many(name, min(ends))

    def _slots(self, name: str) -> list[str]:
        hashed = hashlib.sha256(checked_name(name).encode()).hexdigest()
        return [f"{hashed}-{number}" for number in range(self.attempts)]

    def _expiry(self, kind: Kind, name: str) -> float:
        """Zero if there is no such record. A damaged one has long expired."""
        return self._fields(kind, name).get("expires", 0)

    def _fields(self, kind: Kind, name: str) -> dict:
        if (data := self.store.get(kind.value, name)) is None:
            return {}
        with suppress(PromptsvError):
            return unseal(bytes(data), kind, "")
        return {"expires": 1}


def _too_many(name: str, until: float) -> TooManyAttempts:
    minutes = max(1, math.ceil((until - time.time()) / 60))
    return TooManyAttempts(f"{name!r} has failed too many attempts. Try again in {minutes} min.")
