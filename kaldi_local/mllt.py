"""MLLT: the linear transform of the features under which diagonal Gaussians fit them best."""

import io
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kaldi_local.archives import MatrixStore, int_vector_entries, matrix_bytes, read_matrix
from kaldi_local.model import Hmm, Transform
from kaldi_local.phones import Pronunciations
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


def _transform_once(trainer: Trainer, blocks: Sequence[Block]) -> None:
    hmm = trainer.hmm

    def accumulate(block: Block) -> bytes:
        alignments = In(int_vector_entries(block.alignments.items()), "ark:")
        features = trainer.features(block.alignments)
        return run(
            ["ali-to-post", alignments, "ark:-"],
            ["gmm-acc-mllt", SAMPLING, hmm.model, features, "ark,s,cs:-", "-"],
        )

    step = estimate_step(trainer.each(accumulate, [b for b in blocks if b.alignments][:_BLOCKS]))
    hmm.model.write_bytes(run(["gmm-transform-means", In([matrix_bytes(step)]), hmm.model, "-"]))
    trainer.hmm = replace(hmm, transform=composed(step, hmm.transform))


def train_mllt(
    base: Hmm,
    folder: Path,
    store: MatrixStore,
    pronounced: Mapping[int, Pronunciations],
    alignments: Mapping[int, np.ndarray],
    threads: int,
) -> dict[int, np.ndarray]:
    """Go on training `base` from its alignments, with MLLT, into `folder`. Returns new ones."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in (base.model, base.tree):
        shutil.copy(path, folder)
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(threads) as pool:
        trainer = Trainer(replace(base, folder=folder), store, pronounced, pool, Path(scratch))
        blocks = trainer.blocks()
        for block in blocks:
            block.alignments = {key: alignments[key] for key in block.keys if key in alignments}
        for _ in range(ITERATIONS):
            _transform_once(trainer, blocks)
            trainer.estimate(blocks, 0)
        trainer.realign(blocks)
        trainer.estimate(blocks, 0, every_frame=True)
    trainer.hmm.save_settings()
    return {key: path for block in blocks for key, path in block.alignments.items()}
