"""Train the background model of GMM-UBM, and adapt it to the speakers."""

import numpy as np

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.gmm import Gmm, adapted_means, speech_features, train_ubm, with_mllt
from kaldi_local.seeding import speech_frames
from promptsv.errors import PromptsvError
from promptsv.scoring.speakers import write_speaker_models
from promptsv.sizes import ubm_gaussians_for
from promptsv.steps.job import Job, with_progress, write_json
from promptsv.steps.recordings import shard_enrollments, usable_keys

_SAMPLED_FRAMES_A_GAUSSIAN = 400


def train_gmm(job: Job) -> None:
    """Trains on an even sample of the speech frames. It needs no transcript."""
    settings, store = job.settings["gmm"], MatrixStore(job.inputs["background_features"])
    if not store.frames:
        raise PromptsvError("No background recording has speech.")
    total = sum(int(speech_frames(store[key][:, 0]).sum()) for key in store.frames)
    size = ubm_gaussians_for(total) if settings["gaussians"] == "auto" else settings["gaussians"]
    stride, cepstra = max(1, total // (size * _SAMPLED_FRAMES_A_GAUSSIAN)), settings["cepstra"]
    frames = np.concatenate(
        [speech_features(store[k], cepstra)[k % stride :: stride].copy() for k in store.frames]
    )
    if "mllt_of" in settings:
        gmm = with_mllt(Gmm.load(job.input("gmm")), frames)
    else:
        gmm = Gmm(train_ubm(frames, size), cepstra)
    gmm.save(job.outputs["gmm"])
    summary = {
        "gaussians": len(gmm.gaussians.weights),
        "recordings": len(store.frames),
        "minutes": len(frames) / FRAMES_PER_SECOND / 60,
    }
    write_json(job.outputs["gmm_summary"], summary)


def enroll_gmm(job: Job) -> None:
    gmm, store = Gmm.load(job.input("gmm")), MatrixStore(job.inputs["eval_features"])
    models = shard_enrollments(job)

    def adapted(model: str) -> np.ndarray:
        keys = usable_keys(model, models[model], store.frames)
        frames = np.concatenate([gmm.features(store[key]) for key in keys])
        return adapted_means(gmm.gaussians, frames, job.settings["gmm"]["tau"])

    means = with_progress(map(adapted, models), len(models), "models")
    shape = (len(models), *gmm.gaussians.means.shape)
    write_speaker_models(job.outputs["gmm_speakers"], means, shape)
