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
