"""A private folder with one file a record. Each change is a single step of the file system."""

import os
import tempfile
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from promptsv.sampling import sampling_order
from promptsv.verifier.stores import missing_store

_PARTIAL = ".partial"
_MOST_BYTES = 10_000_000


class FolderStore:
    """Voiceprints lie in the folder itself, and each other kind in a folder within it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._listings: dict[str, tuple[int, list[str]]] = {}

    def __str__(self) -> str:
        return str(self.folder)

    def _place(self, kind: str) -> Path:
        return self.folder if kind == "voiceprint" else self.folder / f"{kind}s"

    def _path(self, kind: str, name: str) -> Path:
        return self._place(kind) / f"{name}.{kind}"

    def _confirm_folder(self) -> None:
        if not self.folder.is_dir():
            raise missing_store(self.folder)

    def get(self, kind: str, name: str) -> bytes | None:
        try:
            with self._path(kind, name).open("rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, _MOST_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            self._confirm_folder()
            return None

    def put(self, kind: str, name: str, data: bytes, replace: bool) -> bool:
        """A kill leaves the earlier record or the new one, and never a part of one."""
        path = self._path(kind, name)
        for folder in (self.folder, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(_PARTIAL, f".{path.name}.", path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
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
        """Also removes what a killed write of this name left behind."""
        path = self._path(kind, name)
        for file in self._files(kind):
            if file.endswith(_PARTIAL) and file.rsplit(".", 2)[0] == f".{path.name}":
                path.with_name(file).unlink(missing_ok=True)
        try:
            path.unlink()
        except (FileNotFoundError, NotADirectoryError):
            self._confirm_folder()
            return False
        _sync(path.parent)
        return True

    def versions(self, kind: str, limit: int | None) -> dict[str, Hashable]:
        place, found = self._place(kind), dict[str, Hashable]()
        for name in self._names(kind, limit):
            if len(found) == limit:
                break
            with suppress(FileNotFoundError):
                status = os.stat(f"{place}/{name}.{kind}")  # noqa: PTH116 - paths are slow to make
                found[name] = status.st_ino, status.st_mtime_ns, status.st_size
        return found

    def _files(self, kind: str) -> list[str]:
        try:
            return os.listdir(self._place(kind))  # noqa: PTH208 - paths are slow to make
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _names(self, kind: str, limit: int | None) -> list[str]:
        """A large folder is listed again only when its time changes. A sample can lag that much."""
        try:
            changed = self._place(kind).stat().st_mtime_ns
        except (FileNotFoundError, NotADirectoryError):
            return []
        listed, names = self._listings.get(kind, (0, []))
        if listed != changed or limit is None or len(names) <= 2 * limit:
            suffix = f".{kind}"
            own = (f for f in self._files(kind) if f.endswith(suffix) and not f.startswith("."))
            names = sorted((file.removesuffix(suffix) for file in own), key=sampling_order)
            self._listings[kind] = changed, names
        return names


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
