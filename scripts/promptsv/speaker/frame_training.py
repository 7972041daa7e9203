"""Learn the frame classes from background recordings and their degraded copies."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from kaldi_local.features import with_deltas
from kaldi_local.gaussians import Gaussians
from kaldi_local.gmm import train_ubm
from kaldi_local.vad import above_speech_level
from promptsv.nnet.bands import log_spectrum
from promptsv.nnet.training import BATCH_FRAMES, Design, Labelled, train_network
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.frames import FrameAligner, FrameModel, Whitening, voice_features

DNN_CLASSES, UBM_GAUSSIANS = 64, 32
_SPEECH_FRAMES_A_CLASS = 800  # A smaller background gets fewer classes.
_COARSE_CEPSTRA = 13
_LABEL_SHARPNESS = 0.5
_SPEECH_LEVEL = 0.4  # of the way from the quiet frames' log energy to the loud ones'
_DEPTH, _MASKED_BANDS, _MOST_EPOCHS = 3, 6, 10
_MOST_BATCHES = {Band.WIDE: 700, Band.NARROW: 400}
_WIDTHS, _WIDE_BATCHES = (64, 96), 400  # The wider network gains only from longer training.
_UBM_FRAMES, _UBM_ITERATIONS, _WHITENING_FRAMES = 52_000, 6, 400_000
_SHRINKAGE = 0.1

type Copies = Sequence[np.ndarray]  # a recording's cepstra: clean, then degraded


def train_frame_model(recordings: Sequence[Copies], mel_bins: int, band: Band) -> FrameModel:
    rng = np.random.default_rng(0)
    coarse = _sample(np.concatenate([_coarse(c[0])[_is_speech(c[0])] for c in recordings]), rng)
    share = min(1, max(1 / 8, len(coarse) / _SPEECH_FRAMES_A_CLASS / DNN_CLASSES))
    teacher = train_ubm(coarse, round(share * DNN_CLASSES), _UBM_ITERATIONS)
    batches = 50 + _MOST_EPOCHS * sum(len(copies[0]) for copies in recordings) // BATCH_FRAMES
    batches = min(batches, _MOST_BATCHES[band])
    network, ubm = _train_dnn(recordings, teacher, mel_bins, batches, rng), None

    every = [(static, copies[0]) for copies in recordings for static in copies]
    stride = max(1, round(sum(len(static) for static, _ in every) / _WHITENING_FRAMES))
    some, clean = zip(*(every[n] for n in rng.permutation(len(every))[::stride]), strict=True)
    features = list(map(voice_features, some))
    frames = np.concatenate(features)
    if band is Band.WIDE:  # Telephone lines upset a UBM's posteriors so much that it adds nothing.
        speech = _sample(frames[np.concatenate(list(map(_is_speech, clean)))], rng)
        ubm = train_ubm(speech, round(share * UBM_GAUSSIANS), _UBM_ITERATIONS)
    aligner = FrameAligner(mel_bins, network, ubm)
    sets = zip(*map(aligner.posteriors, some, features), strict=True)
    return FrameModel(aligner, [_whitening(frames, np.concatenate(each)) for each in sets])


def _is_speech(static: np.ndarray) -> np.ndarray:
    return above_speech_level(static[:, 0], _SPEECH_LEVEL, loud_percentile=95) >= 0


def _coarse(static: np.ndarray) -> np.ndarray:
    """Features that tell more of the sound than of the speaker."""
    features = with_deltas(static[:, :_COARSE_CEPSTRA], order=1)
    return features - features[_is_speech(static)].mean(axis=0)


def _sample(frames: np.ndarray, rng: Generator) -> np.ndarray:
    return frames[rng.permutation(len(frames))[:_UBM_FRAMES]]


def _train_dnn(
    recordings: Sequence[Copies], ubm: Gaussians, mel_bins: int, batches: int, rng: Generator
) -> list[np.ndarray]:
    silence = len(ubm.weights)

    def labelled(copies: Copies) -> Labelled:
        # Gumbel noise draws each label from the posteriors, so the network learns soft ones.
        logs = ubm.joint_log_likelihoods(_coarse(copies[0])) * _LABEL_SHARPNESS
        classes = (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)
        spectra = [log_spectrum(static, mel_bins) for static in copies]
        return Labelled("", spectra, np.where(_is_speech(copies[0]), classes, silence))

    design = Design(_WIDTHS[batches > _WIDE_BATCHES], _DEPTH, batches, _MASKED_BANDS)
    return list(train_network(list(map(labelled, recordings)), silence + 1, design))


def _whitening(frames: np.ndarray, posteriors: np.ndarray) -> Whitening:
    """A class's covariance is shrunk to its diagonal, and a rare class's to that of all frames."""
    overall, prior_frames = np.diag(frames.var(axis=0) + 1e-3), frames.shape[1] / 8
    means = posteriors.T @ frames / posteriors.sum(axis=0)[:, None]
    matrices = []
    for mean, weights in zip(means, posteriors.T.copy(), strict=True):
        own = np.flatnonzero(weights > 0.02)
        centred, weights = frames[own] - mean, weights[own]
        scatter = (centred.T * weights) @ centred + prior_frames * overall
        covariance = scatter / (weights.sum(dtype=np.float64) + prior_frames)
        covariance += _SHRINKAGE * (np.diag(covariance.diagonal()) - covariance)
        matrices.append(np.linalg.cholesky(np.linalg.inv(covariance)))
    return Whitening(means, np.array(matrices, np.float32))
