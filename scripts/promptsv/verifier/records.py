"""The people of a store: their names, and what is kept of each. It needs no models."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from promptsv.errors import PromptsvError
from promptsv.verifier.allowances import forgive
from promptsv.verifier.errors import AlreadyEnrolled, BadInput, NotEnrolled, OtherVerifier
from promptsv.verifier.sealed import seal, unseal
from promptsv.verifier.stores import Store

_MOST_NAME_BYTES = 200


class Kind(StrEnum):
    VOICEPRINT = "voiceprint"
    REFERENCE = "reference"  # the voiceprint of someone who is a peer, and cannot log in
    ADAPTATION = "adaptation"
    CHALLENGE = "challenge"


def checked_name(name: str) -> str:
    """The name in the one form that is stored. It may be a file's name, and never a path."""
    if not (
        isinstance(name, str)
        and name.isprintable()
        and 0 < len(name.encode()) <= _MOST_NAME_BYTES
        and name == name.strip()
        and not name.startswith(".")
        and not {"/", "\\"} & set(name)
    ):
        raise BadInput(
            f"{name!r:.60} cannot be a name. Use printable text of up to {_MOST_NAME_BYTES} bytes, "
            "without slashes, a dot at the start or a space at either end."
        )
    return unicodedata.normalize("NFC", name)


@dataclass(frozen=True)
class Records:
    """Those of one kind, each sealed with its person's name and the verifier's identity."""

    store: Store
    kind: Kind = Kind.VOICEPRINT

    @classmethod
    def of(cls, store: Store, reference: bool) -> "Records":
        return cls(store, Kind.REFERENCE if reference else Kind.VOICEPRINT)

    def _not_enrolled(self, name: str) -> NotEnrolled:
        what = "is no reference" if self.kind is Kind.REFERENCE else "is not enrolled"
        return NotEnrolled(f"{name!r} {what} in {self.store}. Check the name, or enroll.")

    def _already_enrolled(self, name: str) -> AlreadyEnrolled:
        return AlreadyEnrolled(
            f"{name!r} is already enrolled in {self.store}. To replace the voiceprint, "
            "pass --replace (replace=True in Python)."
        )

    def names(self) -> list[str]:
        return sorted(self.store.versions(self.kind.value, None))

    def check_writable(self, name: str, replace: bool) -> None:
        """Refuse early what `write` would refuse."""
        key, kind = checked_name(name), self.kind.value
        if not replace and self.store.versions(kind, 1) and self.store.get(kind, key) is not None:
            raise self._already_enrolled(name)

    def write(self, name: str, fields: dict[str, Any], verifier: str, replace: bool) -> None:
        data = seal({"name": checked_name(name), "verifier": verifier, **fields})
        if not self.store.put(self.kind.value, checked_name(name), data, replace):
            raise self._already_enrolled(name)

    def read(self, name: str, verifier: str) -> dict[str, Any]:
        if (data := self.store.get(self.kind.value, checked_name(name))) is None:
            raise self._not_enrolled(name)
        what = f"The {self.kind} of {name!r} in {self.store}"
        remedy = f"Enroll {name!r} again, with --replace"
        content = unseal(bytes(data), what, remedy)
        if content.get("name") != checked_name(name):
            raise PromptsvError(f"{what} is another person's. {remedy}.")
        if content["verifier"] != verifier:
            own = content["verifier"][:12]
            raise OtherVerifier(
                f"{what} was made by another verifier, {own}. The run that trained it keeps it as "
                f"verifiers/{own}-*, beside its verifier folder. {remedy}, or use that one."
            )
        return content

    def delete(self, name: str) -> None:
        found = self.store.delete(self.kind.value, checked_name(name))
        if self.kind is Kind.VOICEPRINT:
            self.store.delete(Kind.ADAPTATION.value, checked_name(name))
            forgive(self.store, checked_name(name))
        if not found:
            raise self._not_enrolled(name)
