"""Where a login keeps its records: a folder, an SQLite file, or the caller's own database."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partialmethod
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from promptsv.errors import PromptsvError
from promptsv.verifier.errors import StoreError
from promptsv.verifier.stores.folder import FolderStore
from promptsv.verifier.stores.sqlite import SqliteStore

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
        """Up to `limit` names, each with a value that `put` changes."""


@dataclass(frozen=True)
class _Guarded:
    """Raises `StoreError` for whatever goes wrong in a store."""

    store: Store

    def __str__(self) -> str:
        return str(self.store)

    def _call(self, method: str, kind: type, *arguments: object) -> Any:
        try:
            result = getattr(self.store, method)(*arguments)
            return None if result is None else kind(result)
        except StoreError:
            raise
        except Exception as error:
            remedy = "Check that it is in reach, and has room"
            if isinstance(error, PermissionError):
                remedy = "Give its files to the user who runs the login"
            cause = f"{type(error).__name__}: {error}"
            raise StoreError(f"The store {self} failed ({cause}). {remedy}.") from error

    get = partialmethod(_call, "get", bytes)
    put = partialmethod(_call, "put", bool)
    delete = partialmethod(_call, "delete", bool)
    versions = partialmethod(_call, "versions", dict)


def open_store(store: str | os.PathLike[str] | Store) -> Store:
    """A store whose every failure is a `StoreError`."""
    if isinstance(store, Store):
        return _Guarded(store)
    if not isinstance(store, str | os.PathLike):
        raise PromptsvError(
            f"A store cannot be of type {type(store).__name__}. Pass a path, or an object with "
            "the methods get, put, delete and versions."
        )
    path = Path(store).absolute()
    is_file = path.suffix.lower() in _SQLITE_SUFFIXES and not os.path.isdir(path)  # noqa: PTH112 - never raises
    return _Guarded(SqliteStore(path) if is_file else FolderStore(path))
