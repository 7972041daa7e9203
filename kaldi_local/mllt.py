"""MLLT: the linear transform of the features under which diagonal Gaussians fit them best."""

import io
import shutil
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kaldi_local.archives import (
    int_vector_entries,
    matrix_bytes,
    read_alignments,
    read_matrix,
)
from kaldi_local.model import Hmm, Transform
from kaldi_local.runner import In, run
from kaldi_local.training import Block, Trainer

ITERATIONS = 4
# One matrix needs little speech, so Kaldi may skip most of the posteriors at random.
SAMPLING = "--rand-prune=4"
_BLOCKS = 2


def estimate_step(statistics: Sequence[bytes]) -> np.ndarray:
    """The matrix to apply, on top of the present transform, to features and means alike."""
    return read_matrix(io.BytesIO(run(["est-mllt", "-", *(In([part]) for part in statistics)])))


def composed(step: np.ndarray, transform: Transform) -> np.ndarray:
    return step if transform is None else step @ transform


def _transform_once(trainer: Trainer) -> None:
    hmm = trainer.hmm

    def accumulate(block: Block) -> bytes:
        alignments = In(int_vector_entries(block.alignments.items()), "ark:")
        features = trainer.features(block.alignments)
        return run(
            ["ali-to-post", alignments, "ark:-"],
            ["gmm-acc-mllt", SAMPLING, hmm.model, features, "ark,s,cs:-", "-"],
        )

    aligned = [block for block in trainer.blocks if block.alignments]
    step = estimate_step(trainer.each(accumulate, aligned[:_BLOCKS]))
    hmm.model.write_bytes(run(["gmm-transform-means", In([matrix_bytes(step)]), hmm.model, "-"]))
    trainer.use(replace(hmm, transform=composed(step, hmm.transform)))


def train_mllt(trainer: Trainer, base: Hmm) -> dict[int, np.ndarray]:
    """Go on training `base` from its alignments, with MLLT. Returns new ones."""
    for path in (base.model, base.tree):
        shutil.copy(path, trainer.hmm.folder)
    known = dict(read_alignments(base.background_alignments))
    for block in trainer.blocks:
        block.alignments = {key: known[key] for key in block.keys if key in known}
    for _ in range(ITERATIONS):
        _transform_once(trainer)
        trainer.estimate(trainer.blocks, 0)
    trainer.realign(trainer.blocks)
    return trainer.finish()
