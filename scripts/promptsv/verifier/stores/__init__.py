"""Where a login keeps its records: a folder, an SQLite file, or the caller's own database."""

import os
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

from promptsv.errors import PromptsvError

_SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db")


@runtime_checkable
class Store(Protocol):
    """Bytes by kind and name. Each call must be atomic among all threads and processes."""

    def get(self, kind: str, name: str) -> bytes | None:
        """None if there is no such record. A store that is out of reach must raise."""

    def put(self, kind: str, name: str, data: bytes, replace: bool) -> bool:
        """False, with nothing changed, if the record exists and is not to be replaced."""

    def delete(self, kind: str, name: str) -> bool:
        """Whether this very call removed the record."""

    def versions(self, kind: str, limit: int | None) -> Mapping[str, Hashable]:
        """Up to `limit` names, always in one order, each with a value that `put` changes."""


def open_store(store: str | os.PathLike[str] | Store) -> Store:
    if isinstance(store, Store):
        return store
    if not isinstance(store, str | os.PathLike):
        raise PromptsvError(
            f"A store cannot be of type {type(store).__name__}. Pass a path, or an object with "
            "the methods get, put, delete and versions."
        )
    path = Path(store).absolute()
    if path.suffix.lower() in _SQLITE_SUFFIXES and not path.is_dir():
        from promptsv.verifier.stores.sqlite import SqliteStore

        return SqliteStore(path)
    from promptsv.verifier.stores.folder import FolderStore

    return FolderStore(path)


def missing_store(path: Path) -> PromptsvError:
    """Never `NotEnrolled`, which an app may take to mean that no second factor is needed."""
    return PromptsvError(f"The store {path} does not exist. Give the one that `enroll` was given.")
