"""A private folder of voiceprints, one file a person."""

import base64
import os
import tempfile
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from promptsv.errors import PromptsvError
from promptsv.verifier.sealed import read_sealed, seal

_SUFFIX, _PARTIAL = ".voiceprint", ".partial"
_MOST_NAME_BYTES = 200


class NotEnrolled(PromptsvError):
    """The store has no voiceprint of this name."""


class AlreadyEnrolled(PromptsvError):
    """The store has a voiceprint of this name, and it was not to be replaced."""


def _checked(name: str) -> str:
    """The name in the one form that is stored. It is a file's name, and never a path."""
    if not (
        isinstance(name, str)
        and name.isprintable()
        and 0 < len(name.encode()) <= _MOST_NAME_BYTES
        and name == name.strip()
        and not name.startswith(".")
        and not {"/", "\\"} & set(name)
    ):
        raise PromptsvError(
            f"{name!r:.60} cannot be a name. Use printable text of up to {_MOST_NAME_BYTES} bytes, "
            "without slashes, a dot at the start or a space at either end."
        )
    return unicodedata.normalize("NFC", name)


@dataclass(frozen=True)
class Store:
    """Threads and processes may share one: each change is a single step of the file system."""

    folder: Path

    def _path(self, name: str) -> Path:
        return self.folder / f"{_checked(name)}{_SUFFIX}"

    def _not_enrolled(self, name: str) -> NotEnrolled:
        return NotEnrolled(f"{name!r} is not enrolled in {self.folder}. Check the name, or enroll.")

    def _already_enrolled(self, name: str) -> AlreadyEnrolled:
        return AlreadyEnrolled(
            f"{name!r} is already enrolled in {self.folder}. To replace the voiceprint, "
            "pass --replace (replace=True in Python)."
        )

    def names(self) -> list[str]:
        files = self.folder.glob(f"[!.]*{_SUFFIX}")
        return sorted(path.name.removesuffix(_SUFFIX) for path in files)

    def check_writable(self, name: str, replace: bool) -> None:
        """Refuse early what `write` would refuse."""
        if os.path.lexists(self._path(name)) and not replace:
            raise self._already_enrolled(name)

    def write(self, name: str, vector: np.ndarray, verifier: str, replace: bool) -> None:
        """A kill leaves the earlier voiceprint or the new one, and never a part of one."""
        path, encoded = self._path(name), base64.b64encode(vector.astype("<f4").tobytes())
        content = seal({"name": _checked(name), "verifier": verifier, "vector": encoded.decode()})
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(_PARTIAL, f".{path.name}.", self.folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            # A link fails if the name is taken, even by a writer that came a moment earlier.
            (os.replace if replace else os.link)(partial, path)
        except FileExistsError:
            raise self._already_enrolled(name) from None
        finally:
            Path(partial).unlink(missing_ok=True)
        self._sync()

    def read(self, name: str, verifier: str) -> np.ndarray:
        path, remedy = self._path(name), f"Enroll {name!r} again, with --replace"
        try:
            content = read_sealed(path, remedy)
        except FileNotFoundError:
            raise self._not_enrolled(name) from None
        if content.get("name") != _checked(name):
            raise PromptsvError(f"{path} is not the voiceprint of {name!r}. {remedy}.")
        if content["verifier"] != verifier:
            raise PromptsvError(f"{path} was made by another verifier. {remedy}, or use that one.")
        return np.frombuffer(base64.b64decode(content["vector"]), "<f4")

    def delete(self, name: str) -> None:
        """Also removes what a killed enrollment of this name left behind."""
        path = self._path(name)
        for partial in self.folder.glob(f".*{_PARTIAL}"):
            if partial.name.rsplit(".", 2)[0] == f".{path.name}":
                partial.unlink(missing_ok=True)
        try:
            path.unlink()
        except FileNotFoundError:
            raise self._not_enrolled(name) from None
        self._sync()

    def _sync(self) -> None:
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
