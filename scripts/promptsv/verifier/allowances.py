"""How often a name may do something within a time, counted exactly among all processes."""

import hashlib
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from promptsv.errors import PromptsvError
from promptsv.verifier.errors import TooManyAttempts
from promptsv.verifier.sealed import seal, unseal
from promptsv.verifier.stores import Store

_KIND = "attempt"
_DEEDS = {"answer": "failed too many attempts", "draw": "asked for too many challenges"}


def expiring_record(store: Store, kind: str, name: str) -> dict:
    """Empty if there is none. A damaged one has long expired."""
    if (data := store.get(kind, name)) is None:
        return {}
    with suppress(PromptsvError):
        return unseal(bytes(data), kind, "")
    return {"expires": 1}


def _slot(name: str, deed: str, number: int) -> str:
    return f"{hashlib.sha256(name.encode()).hexdigest()}-{deed}-{number}"


def forgive(store: Store, name: str) -> None:
    """Slots fill in order, so the first that is missing is the last."""
    for deed in _DEEDS:
        for number in count():
            if not store.delete(_KIND, _slot(name, deed, number)):
                break


@dataclass(frozen=True)
class Allowance:
    """Each use is a record that only one caller can make, so none goes uncounted."""

    store: Store
    deed: str
    times: int
    seconds: float

    def _end(self, name: str, number: int) -> float:
        return expiring_record(self.store, _KIND, _slot(name, self.deed, number)).get("expires", 0)

    def check(self, name: str) -> None:
        if all(self._end(name, number) > time.time() for number in range(self.times)):
            raise self._used_up(name)

    def use(self, name: str) -> None:
        record = seal({"expires": time.time() + self.seconds})
        for number in range(self.times):
            if (end := self._end(name, number)) <= time.time():
                if end:
                    self.store.delete(_KIND, _slot(name, self.deed, number))
                if self.store.put(_KIND, _slot(name, self.deed, number), record, False):
                    return
        raise self._used_up(name)

    def _used_up(self, name: str) -> TooManyAttempts:
        left = min(self._end(name, number) for number in range(self.times)) - time.time()
        wait = (
            f"in {max(1, math.ceil(left / 60))} min"
            if math.isfinite(left)
            else "once it is enrolled anew"
        )
        return TooManyAttempts(f"{name!r} has {_DEEDS[self.deed]}. Try again {wait}.")
