"""Nested dataclasses as a folder: model.json, and an .npy file for each array. No pickles."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np

from promptsv.errors import PromptsvError

_DESCRIPTION = "model.json"


def save(model: object, folder: Path) -> None:
    def described(value: Any, place: list[str]) -> Any:
        if is_dataclass(value):
            names = [field.name for field in fields(value)]
            return {name: described(getattr(value, name), [*place, name]) for name in names}
        if isinstance(value, list):
            return [described(item, [*place, str(n)]) for n, item in enumerate(value)]
        if isinstance(value, np.ndarray):
            np.save(_array_file(folder, place), np.ascontiguousarray(value))
            return list(value.shape)
        return value

    folder.mkdir(parents=True, exist_ok=True)
    (folder / _DESCRIPTION).write_text(json.dumps(described(model, [])))


def load[T](kind: type[T], folder: Path) -> T:
    """The fields' types say what to build, so a file can name neither a class nor a path."""

    def built(kind: Any, value: Any, place: list[str]) -> Any:
        if is_dataclass(kind):
            own = {f.name: built(f.type, value[f.name], [*place, f.name]) for f in fields(kind)}
            return kind(**own)  # type: ignore[operator]
        if get_origin(kind) is list:
            (item,) = get_args(kind)
            return [built(item, each, [*place, str(n)]) for n, each in enumerate(value)]
        if kind is np.ndarray:
            return np.load(_array_file(folder, place)).reshape(value)
        return kind(value)

    try:
        return built(kind, json.loads((folder / _DESCRIPTION).read_bytes()), [])
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise PromptsvError(f"The model in {folder} is damaged ({error}). Copy it again.") from None


def _array_file(folder: Path, place: list[str]) -> Path:
    return folder / f"{'.'.join(place)}.npy"
