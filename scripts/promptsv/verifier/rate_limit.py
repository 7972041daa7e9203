"""How often a name may do something within a time, counted exactly among all processes."""

import hashlib
import math
import time
from contextlib import suppress
from dataclasses import dataclass

from promptsv.errors import PromptsvError
from promptsv.verifier.errors import TooManyAttempts
from promptsv.verifier.sealed import seal, unseal
from promptsv.verifier.stores import Store

_KIND = "attempt"
_ACTIONS = {"answer": "failed too many attempts", "draw": "asked for too many challenges"}


def expiring_record(store: Store, kind: str, name: str) -> dict:
    """Empty if there is none. A damaged one has long expired."""
    if (data := store.get(kind, name)) is None:
        return {}
    with suppress(PromptsvError):
        return unseal(data, kind, "")
    return {"expires": 1}


def _prefix(name: str) -> str:
    return f"{hashlib.sha256(name.encode()).hexdigest()}-"


def delete_counts(store: Store, name: str) -> None:
    """Under whatever limits they were counted."""
    prefix = _prefix(name)
    for slot in store.versions(_KIND, None):
        if slot.startswith(prefix):
            store.delete(_KIND, slot)


@dataclass(frozen=True)
class RateLimit:
    """A name has `times` slots. Each use fills one for `seconds`, and only one caller can."""

    store: Store
    action: str
    times: int
    seconds: float

    def left(self, name: str) -> int:
        return sum(self._end(slot) <= time.time() for slot in self._slots(name))

    def check(self, name: str) -> None:
        if all(self._end(slot) > time.time() for slot in self._slots(name)):
            raise self._used_up(name)

    def use(self, name: str) -> None:
        if not any(self._fill(slot) for slot in self._slots(name)):
            raise self._used_up(name)

    def reset(self, name: str, at_least: int) -> None:
        """Slots fill in order, so past the first few, one that is missing is taken for the last."""
        for number, slot in enumerate(self._slots(name), 1):
            if not self.store.delete(_KIND, slot) and number >= at_least:
                break

    def _slots(self, name: str) -> list[str]:
        return [f"{_prefix(name)}{self.action}-{number}" for number in range(self.times)]

    def _end(self, slot: str) -> float:
        """0 for an empty slot."""
        return expiring_record(self.store, _KIND, slot).get("expires", 0)

    def _fill(self, slot: str, is_locked: bool = False) -> bool:
        """A store can insert atomically, but has no compare-and-swap. So an expired record is
        read again and replaced under a lock. That is a slot too, and expires if its holder dies.
        """
        if (end := self._end(slot)) > time.time():
            return False
        if is_locked or not end:
            record = seal({"expires": time.time() + self.seconds})
            return self.store.put(_KIND, slot, record, end > 0)
        if not self._fill(lock := f"{slot}-lock"):
            return False
        try:
            return self._fill(slot, is_locked=True)
        finally:
            self.store.delete(_KIND, lock)

    def _used_up(self, name: str) -> TooManyAttempts:
        left = min(map(self._end, self._slots(name))) - time.time()
        wait = "once it is enrolled anew"
        if math.isfinite(left):
            wait = f"in {max(1, math.ceil(left / 60))} min"
        return TooManyAttempts(f"{name!r} has {_ACTIONS[self.action]}. Try again {wait}.")
