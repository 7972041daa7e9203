"""The adapted models of a dataset, read from disk as they are needed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np


class SpeakerModels:
    def __init__(self, shards: Sequence[Path]) -> None:
        self._models = [row for path in shards for row in np.asarray(np.load(path, mmap_mode="r"))]

    def __len__(self) -> int:
        return len(self._models)

    def __getitem__(self, model: int) -> np.ndarray:
        return self._models[model]

    def means(self, models: Iterable[int]) -> np.ndarray:
        """[models, gaussians, dimensions]"""
        return np.stack([self._models[model] for model in models])


def write_speaker_models(path: Path, means: Iterable[np.ndarray], shape: tuple[int, ...]) -> None:
    """One shard [models, gaussians, dimensions], a model at a time."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(own.data for own in means)
