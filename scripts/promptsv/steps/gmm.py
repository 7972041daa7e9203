"""Train the background model of GMM-UBM, and adapt it to the speakers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kaldi_local.archives import MatrixStore
from kaldi_local.gmm import Gmm, adapted_means, speech_features, train_ubm, with_mllt
from kaldi_local.vad import speech_frames
from promptsv.errors import PromptsvError
from promptsv.pipeline.snapshot import Enrollments, usable_keys
from promptsv.progress import with_progress
from promptsv.scoring.speakers import write_speaker_models
from promptsv.sizes import ubm_gaussians_for

_SAMPLED_FRAMES_A_GAUSSIAN = 400


def train_gmm(store: MatrixStore, settings: Mapping[str, Any], base: Gmm | None) -> tuple[Gmm, int]:
    """Trains on an even sample of the speech frames, with no transcript. Gives their number."""
    if not store.frames:
        raise PromptsvError("No background recording has speech.")
    total = sum(int(speech_frames(store[key][:, 0]).sum()) for key in store.frames)
    size = ubm_gaussians_for(total) if settings["gaussians"] == "auto" else settings["gaussians"]
    stride, cepstra = max(1, total // (size * _SAMPLED_FRAMES_A_GAUSSIAN)), settings["cepstra"]
    frames = np.concatenate(
        [speech_features(store[k], cepstra)[k % stride :: stride].copy() for k in store.frames]
    )
    gmm = with_mllt(base, frames) if base else Gmm(train_ubm(frames, size), cepstra)
    return gmm, len(frames)


def enroll_gmm(gmm: Gmm, store: MatrixStore, models: Enrollments, tau: float, path: Path) -> None:
    def adapted(model: str) -> np.ndarray:
        keys = usable_keys(model, models[model], store.frames)
        frames = np.concatenate([gmm.features(store[key]) for key in keys])
        return adapted_means(gmm.gaussians, frames, tau)

    means = with_progress(map(adapted, models), len(models), "models")
    shape = (len(models), *gmm.gaussians.means.shape)
    write_speaker_models(path, means, shape)
