"""Prompts that are bound to a name, expire, and can be answered once, with limited attempts."""

import re
import secrets
import time
from dataclasses import dataclass

from promptsv.verifier.allowances import Allowance, expiring_record, forgive
from promptsv.verifier.errors import InvalidChallenge
from promptsv.verifier.records import Kind, checked_name
from promptsv.verifier.results import Challenge
from promptsv.verifier.sealed import seal
from promptsv.verifier.stores import Store

_KIND = Kind.CHALLENGE.value
_ID_BYTES = 16
_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")
_SWEPT = 8  # records that each new challenge looks at, so that unanswered ones do not pile up
# Without a limit, someone could draw until a prompt fits the recordings that they have.
_DRAWS_AN_ATTEMPT = 20


@dataclass(frozen=True)
class Challenges:
    store: Store
    seconds: float  # for which a challenge can be answered
    attempts: int  # that may fail within `lockout_seconds`
    lockout_seconds: float

    @property
    def _answers(self) -> Allowance:
        return Allowance(self.store, "answer", self.attempts, self.lockout_seconds)

    def issue(self, name: str, prompt: str) -> Challenge:
        name, draws = checked_name(name), _DRAWS_AN_ATTEMPT * self.attempts
        self._answers.check(name)
        Allowance(self.store, "draw", draws, self.lockout_seconds).use(name)
        for id_ in self.store.versions(_KIND, _SWEPT):
            if expiring_record(self.store, _KIND, id_).get("expires", 0) <= time.time():
                self.store.delete(_KIND, id_)
        id_, expires = secrets.token_hex(_ID_BYTES), time.time() + self.seconds
        self.store.put(
            _KIND, id_, seal({"name": name, "prompt": prompt, "expires": expires}), False
        )
        return Challenge(id_, name, prompt, expires)

    def take(self, name: str, id_: object) -> str:
        """Use up the challenge and one attempt, before any scoring. Gives the prompt."""
        is_id = isinstance(id_, str) and _ID.fullmatch(id_)
        fields = expiring_record(self.store, _KIND, str(id_)) if is_id else {}
        if not (
            fields.get("name") == checked_name(name)
            and self.store.delete(_KIND, str(id_))
            and fields["expires"] > time.time()
        ):
            raise InvalidChallenge(
                f"This challenge has expired, has been answered, or was not given to {name!r}. "
                "Ask for a new one."
            )
        self._answers.use(fields["name"])
        return fields["prompt"]

    def forgive(self, name: str) -> None:
        forgive(self.store, checked_name(name))
