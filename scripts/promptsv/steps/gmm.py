"""Train the background model of GMM-UBM, and adapt it to the speakers."""

import numpy as np

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.gmm import Gmm, adapted_means, speech_features, train_ubm, with_mllt
from kaldi_local.vad import speech_frames
from promptsv.base.job_files import write_json
from promptsv.base.progress import with_progress
from promptsv.errors import PromptsvError
from promptsv.learning.sizes import ubm_gaussians_for
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import usable_keys
from promptsv.scoring.speakers import write_speaker_models

_SAMPLED_FRAMES_A_GAUSSIAN = 400


def train(job: Job) -> None:
    """On an even sample of the speech frames, with no transcript."""
    store, settings = MatrixStore(job.inputs["features"]), job.params.gmm
    if not store.frames:
        raise PromptsvError("No background recording has speech.")
    total = sum(int(speech_frames(store[key][:, 0]).sum()) for key in store.frames)
    size = ubm_gaussians_for(total) if settings["gaussians"] == "auto" else settings["gaussians"]
    stride, cepstra = max(1, total // (size * _SAMPLED_FRAMES_A_GAUSSIAN)), settings["cepstra"]
    frames = np.concatenate(
        [speech_features(store[k], cepstra)[k % stride :: stride].copy() for k in store.frames]
    )
    if job.inputs["base"]:
        gmm = with_mllt(Gmm.load(job.input("base")), frames)
    else:
        gmm = Gmm(train_ubm(frames, size, threads=job.threads), cepstra)
    gmm.save(job.outputs["gmm"])
    sizes = {"gaussians": len(gmm.gaussians.weights), "recordings": len(store.frames)}
    write_json(job.outputs["summary"], sizes | {"minutes": len(frames) / FRAMES_PER_SECOND / 60})


def enroll(job: Job) -> None:
    gmm, store = Gmm.load(job.input("gmm")), MatrixStore(job.inputs["features"])
    models = job.dataset.enrollments(job.params.speakers)

    def adapted(model: str) -> np.ndarray:
        keys = usable_keys(model, models[model], store.frames)
        frames = np.concatenate([gmm.features(store[key]) for key in keys])
        return adapted_means(gmm.gaussians, frames, job.params.gmm["tau"])

    means = with_progress(map(adapted, models), len(models), "models")
    write_speaker_models(job.outputs["speakers"], means, (len(models), *gmm.gaussians.means.shape))
