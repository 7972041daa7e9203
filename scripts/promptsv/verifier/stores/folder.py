"""A private folder with one file a record. Each change is a single step of the file system."""

import errno
import os
import tempfile
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from promptsv.verifier.errors import missing_store

_PARTIAL = ".partial"
_MOST_BYTES = 10_000_000
_BRIEF_KINDS = "challenge", "attempt"  # hold no voice, and are deleted at every login
_ABSENT = errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG


@dataclass(frozen=True)
class FolderStore:
    """Voiceprints lie in the folder itself, and each other kind in a folder within it."""

    folder: Path

    def __str__(self) -> str:
        return str(self.folder)

    def _place(self, kind: str) -> Path:
        return self.folder if kind == "voiceprint" else self.folder / f"{kind}s"

    def _path(self, kind: str, name: str) -> Path:
        return self._place(kind) / f"{name}.{kind}"

    def _confirm_absence(self, error: OSError) -> None:
        if error.errno not in _ABSENT:
            raise error
        if not self.folder.is_dir():
            raise missing_store(self.folder) from None

    def get(self, kind: str, name: str) -> bytes | None:
        try:
            with self._path(kind, name).open("rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, _MOST_BYTES))
        except OSError as error:
            self._confirm_absence(error)
            return None

    def put(self, kind: str, name: str, data: bytes, replace: bool) -> bool:
        """A kill leaves the earlier record or the new one, and never a part of one."""
        path = self._path(kind, name)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.parent.mkdir(mode=0o700)
            _hand_over(path.parent)
        descriptor, partial = tempfile.mkstemp(_PARTIAL, f".{path.name}.", path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                _hand_over(Path(partial))
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            # A link fails if the name is taken, even by a writer that came a moment earlier.
            (os.replace if replace else os.link)(partial, path)
        except FileExistsError:
            return False
        except FileNotFoundError:  # This name was deleted meanwhile, so this write comes after.
            return self.put(kind, name, data, replace)
        finally:
            Path(partial).unlink(missing_ok=True)
        _sync(path.parent)
        return True

    def delete(self, kind: str, name: str) -> bool:
        """Also removes what a killed write of this voice left behind."""
        path = self._path(kind, name)
        for file in () if kind in _BRIEF_KINDS else self._files(kind):
            if file.endswith(_PARTIAL) and file.rsplit(".", 2)[0] == f".{path.name}":
                path.with_name(file).unlink(missing_ok=True)
        try:
            path.unlink()
        except OSError as error:
            self._confirm_absence(error)
            return False
        _sync(path.parent)
        return True

    def versions(self, kind: str, limit: int | None) -> dict[str, Hashable]:
        place, suffix, found = str(self._place(kind)), f".{kind}", dict[str, Hashable]()
        own = (f for f in self._files(kind) if f.endswith(suffix) and not f.startswith("."))
        for file in islice(own, limit):
            try:
                status = os.stat(f"{place}/{file}")  # noqa: PTH116 - paths are slow to make
                found[file.removesuffix(suffix)] = status.st_ino, status.st_mtime_ns, status.st_size
            except OSError as error:
                if error.errno not in _ABSENT:  # Reading it will say why, and the others are fine.
                    found[file.removesuffix(suffix)] = None
        return found

    def _files(self, kind: str) -> list[str]:
        try:
            return os.listdir(self._place(kind))  # noqa: PTH208 - paths are slow to make
        except (FileNotFoundError, NotADirectoryError):
            return []


def _hand_over(path: Path) -> None:
    """What root makes, as with `sudo promptsv enroll`, must stay readable by the folder's owner."""
    if os.geteuid() == 0:
        with suppress(OSError):  # Not every file system has owners.
            folder = path.parent.stat()
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
