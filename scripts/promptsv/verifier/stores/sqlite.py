"""A store in one table of an SQLite file, which may hold an app's other tables too."""

import secrets
import sqlite3
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from promptsv.verifier.errors import StoreError, missing_store

_BUSY_SECONDS, _PAUSE_SECONDS = 30, 0.05
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "End the transaction that another program holds open, and try again",
    sqlite3.SQLITE_FULL: "Free some disk space",
    sqlite3.SQLITE_NOTADB: "Give the one that `enroll` was given",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup",
}
_OTHER_REMEDY = "Check the permissions of the file and its folder"
# `place` is no longer used. The index lets `versions` skip the data.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS promptsv (
    kind TEXT, name TEXT, place INTEGER, version INTEGER, data BLOB, PRIMARY KEY (kind, name));
CREATE INDEX IF NOT EXISTS promptsv_sample ON promptsv (kind, place, name, version);
"""


@dataclass(frozen=True)
class SqliteStore:
    """Each call opens the file anew, so threads and forked processes may share a store."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            raise missing_store(self.path)
        try:
            uri = f"{self.path.absolute().as_uri()}?mode=rw"
            with closing(sqlite3.connect(uri, _BUSY_SECONDS, uri=True, autocommit=True)) as opened:
                opened.execute("PRAGMA secure_delete = ON")  # A deleted voiceprint leaves no trace.
                yield opened
        except sqlite3.Error as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _OTHER_REMEDY)
            raise StoreError(f"The store {self} cannot be used ({error}). {remedy}.") from None

    def get(self, kind: str, name: str) -> bytes | None:
        with self._database() as database:
            query = "SELECT data FROM promptsv WHERE kind = ? AND name = ?"
            row = _has_table(database) and database.execute(query, (kind, name)).fetchone()
            return row[0] if row else None

    def put(self, kind: str, name: str, data: bytes, replace: bool) -> bool:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with self._database() as database:
            database.executescript(_SCHEMA)
            verb = "REPLACE" if replace else "INSERT OR IGNORE"
            query = f"{verb} INTO promptsv VALUES (?, ?, 0, ?, ?)"
            return database.execute(query, (kind, name, secrets.randbits(63), data)).rowcount == 1

    def delete(self, kind: str, name: str) -> bool:
        with self._database() as database:
            query = "DELETE FROM promptsv WHERE kind = ? AND name = ?"
            found = _has_table(database) and database.execute(query, (kind, name)).rowcount == 1
            if kind in ("voiceprint", "reference"):
                self._empty_log(database)
        return found

    def versions(self, kind: str, limit: int | None) -> dict[str, Hashable]:
        if not self.path.exists():
            return {}
        with self._database() as database:
            query = "SELECT name, version FROM promptsv WHERE kind = ? LIMIT ?"
            values = kind, -1 if limit is None else limit
            return dict(database.execute(query, values)) if _has_table(database) else {}

    def _empty_log(self, database: sqlite3.Connection) -> None:
        """A write-ahead log keeps what was deleted. Each try is brief, as it holds up writers."""
        database.execute(f"PRAGMA busy_timeout = {1000 * _PAUSE_SECONDS:.0f}")
        deadline = time.monotonic() + _BUSY_SECONDS
        while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise StoreError(
                    f"The voiceprint is deleted, but {self} keeps a copy while another program "
                    "reads it. End that program's transaction, and delete again."
                )
            time.sleep(_PAUSE_SECONDS)


def _has_table(database: sqlite3.Connection) -> bool:
    """An app's own file lacks it until the first `put`."""
    return bool(database.execute("PRAGMA table_info(promptsv)").fetchall())
