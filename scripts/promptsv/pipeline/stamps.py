"""Short digests of code and of users' files. A job reruns when one of its digests changes."""

import ast
import hashlib
import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import kaldi_local
import promptsv

_PACKAGES = {p.__name__: Path(p.__path__[0]) for p in (kaldi_local, promptsv)}
_MOST_READ_BYTES = 8_000_000


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@cache
def _status(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each recording would slow planning
    except (OSError, ValueError):
        return None
    # Copying can keep a file's modification time, but not its change time.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_stamp(paths: Iterable[Path | str]) -> str:
    """Changes when any of the files is replaced, edited, added or removed. Reads none of them."""
    return digest([_status(str(path)) for path in paths])


def content_stamp(path: Path) -> str:
    """Stays the same when a file is written anew, unless the file is too large to read quickly."""
    status = _status(str(path))
    if status is None or status[0] > _MOST_READ_BYTES:
        return digest(status)
    return _content_digest(path)


@cache
def _content_digest(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    except OSError:
        return ""  # The check says what is wrong with the file.


@cache
def corpus_stamp(source: Path, results: Path) -> str:
    """A corpus's files, or a table and its lexicon. The dataset stamps a table's audio."""
    if not source.is_dir():
        return digest([content_stamp(source), content_stamp(source.with_name("lexicon.txt"))])
    listing, seen = [], {results.resolve()}
    for parent, folders, names in source.walk(follow_symlinks=True):
        if parent.resolve() in seen:
            folders.clear()
            continue
        seen.add(parent.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        names = sorted(name for name in names if not name.startswith("."))
        listing.append(digest([parent.name, names, file_stamp(f"{parent}/{n}" for n in names)]))
    return digest(listing)


def _source_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package not in _PACKAGES:
        return None
    path = _PACKAGES[package].joinpath(*parts)
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)


@cache
def _parsed(source: Path) -> tuple[str, frozenset[Path]]:
    """A digest of a module's syntax without docstrings, and the project modules it imports."""
    tree = ast.parse(source.read_bytes())
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return digest(ast.dump(tree)), frozenset(filter(None, map(_source_of, names)))


@cache
def code_stamp(*modules: str) -> str:
    """Changes with the code of the modules or of what they import, but not with comments."""
    found: set[Path] = set()
    new = set(filter(None, map(_source_of, modules)))
    while new:
        found |= new
        new = {imported for source in new for imported in _parsed(source)[1]} - found
    return digest(sorted(_parsed(source)[0] for source in found))
