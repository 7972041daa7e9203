"""The files that a job of the workflow reads and writes."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class JobFiles:
    """A job's inputs, by the names that its rule gives them."""

    inputs: Mapping[str, list[Path]]

    def input(self, name: str) -> Path:
        (path,) = self.inputs[name]
        return path


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def update_file(path: Path, content: bytes) -> None:
    """In one step, and only if it differs."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        (partial := path.with_name(f".partial.{path.name}")).write_bytes(content)
        partial.replace(path)


def update_json(path: Path, value: object) -> None:
    update_file(path, json.dumps(value).encode())


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1))
