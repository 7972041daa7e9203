"""What a step is given: its files, its settings and its threads."""

import json
import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PROGRESS_SECONDS = 20


@dataclass(frozen=True)
class Job:
    """Files go by their names in `layout.FILES`. Outputs are moved into place when all is done."""

    wildcards: Mapping[str, str]
    inputs: Mapping[str, list[Path]]
    outputs: Mapping[str, Path]
    settings: Mapping[str, Any]
    threads: int

    def input(self, name: str) -> Path:
        (path,) = self.inputs[name]
        return path


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1))


def with_progress[T](items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Report how far a long loop has come. A short one stays silent."""
    reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - reported > _PROGRESS_SECONDS:
            logging.getLogger("promptsv").info("%d of %d %s", done, total, unit)
            reported = time.monotonic()
