"""Log-likelihood ratios along fixed alignments, for many speaker models at once.

Speaker models differ from the background model in their means alone. The ratio of a speaker's
Gaussian to the background's is then linear in the frame, so all the frames of a state and all the
models meet in one matrix product.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_local.gaussians import Gaussians, expanded
from promptsv.scoring.paths import along
from promptsv.scoring.speakers import SpeakerModels

_CACHED_VALUES = 100_000  # the largest product that stays in the processor's cache
_BLOCK_FRAMES = 150_000
_SPARSE = 8  # A path with fewer than one in this many of the models is scored for each in turn.
_MODELS_AT_ONCE = 256
_MEANS_AT_ONCE = 30_000_000
# A block scores every one of its models on every path, and may waste this much in doing so.
_WASTE, _FREE_TRIALS = 16, 4096


@dataclass(frozen=True)
class ScoredPath:
    """The frames to score, their states, and the models that are tried on them."""

    key: int
    features: np.ndarray  # [frames, dimensions]
    pdfs: np.ndarray  # [frames]
    models: np.ndarray


def mean_shifts(gaussians: Gaussians, rows: slice, means: np.ndarray) -> np.ndarray:
    """Weights on [x, 1] that give log(speaker's Gaussian / background's Gaussian).

    means [models, gaussians, d] -> [gaussians in rows, models, d + 1]
    """
    own, prior = means[:, rows].transpose(1, 0, 2), gaussians.means[rows, None]
    weights = np.empty((*own.shape[:2], own.shape[2] + 1), np.float32)
    linear = np.multiply(own - prior, gaussians.precisions[rows, None], out=weights[..., :-1])
    weights[..., -1] = -0.5 * np.einsum("gmd,gmd->gm", linear, own + prior)
    return weights


def frame_ratios(
    gaussians: Gaussians, pdf: int, means: np.ndarray, x: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """log P(x | speaker, pdf) - log P(x | background, pdf) into `out` [frames, models].

    Returns the second term, [frames].
    """
    from promptsv.scoring.mixing import mix

    rows = slice(gaussians.offsets[pdf], gaussians.offsets[pdf + 1])
    shifts = mean_shifts(gaussians, rows, means)
    size, models, width = shifts.shape
    terms = expanded(x)
    joint = gaussians.coefficients[rows] @ terms.T
    background = log_sum_exp(joint)
    log_posteriors = np.ascontiguousarray((joint - background).T)
    step = max(32, _CACHED_VALUES // (size * models))
    places = np.arange(step * size, dtype=np.int32).reshape(step, size)
    for start in range(0, len(x), step):
        part = slice(start, start + step)
        each = terms[part, :width] @ shifts.reshape(-1, width).T
        mix(each.reshape(-1, models), places[: len(each)], log_posteriors[part], out[part])
    return background


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    peak = values.max(axis=0)
    return peak + np.log(np.exp(values - peak).sum(axis=0))


def summed_ratios(
    gaussians: Gaussians, means: np.ndarray, paths: Sequence[ScoredPath]
) -> np.ndarray:
    """The sum of `frame_ratios` along each path. -> [paths, models]"""
    from scipy.sparse import csc_array, csr_array

    x = np.concatenate([path.features for path in paths])
    pdfs = np.concatenate([path.pdfs for path in paths])
    order = np.argsort(pdfs.astype(np.min_scalar_type(len(gaussians.offsets))), kind="stable")
    pdfs = pdfs[order]
    owners = np.repeat(np.arange(len(paths)), [len(path.pdfs) for path in paths])[order]
    # With one Gaussian the ratio is linear, so a path's frames in that state are added up first.
    is_mixture = gaussians.sizes > 1
    is_new = (np.diff(pdfs, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    starts = np.flatnonzero(is_new | is_mixture[pdfs])
    ones, offsets = np.ones(len(x), np.float32), np.append(starts, len(x))
    sums = csr_array((ones, order, offsets), (len(starts), len(x))) @ x
    counts = np.diff(offsets).astype(np.float32)[:, None]

    ratios = np.empty((len(starts), len(means)), np.float32)
    bounds = np.searchsorted(pdfs[starts], np.arange(len(gaussians.offsets)))
    for pdf in np.flatnonzero(np.diff(bounds)).tolist():
        own = slice(bounds[pdf], bounds[pdf + 1])
        if is_mixture[pdf]:
            frame_ratios(gaussians, pdf, means, sums[own], ratios[own])
        else:
            (shifts,) = mean_shifts(gaussians, slice(*gaussians.offsets[pdf : pdf + 2]), means)
            np.matmul(np.hstack([sums[own], counts[own]]), shifts.T, out=ratios[own])
    by_path = (ones[: len(starts)], owners[starts], np.arange(len(starts) + 1))
    return csc_array(by_path, (len(paths), len(starts))) @ ratios


def _blocks[P: ScoredPath](paths: Iterable[P]) -> Iterator[tuple[list[P], np.ndarray]]:
    """Runs of paths with the models that they need. A sparse list gets short runs."""
    block: list[P] = []
    models: set[int] = set()
    frames = trials = 0
    for path in paths:
        block.append(path)
        models.update(path.models.tolist())
        frames, trials = frames + len(path.pdfs), trials + len(path.models)
        if frames > _BLOCK_FRAMES or len(block) * len(models) > _WASTE * trials + _FREE_TRIALS:
            yield block, np.array(sorted(models))
            block, models, frames, trials = [], set(), 0, 0
    if block:
        yield block, np.array(sorted(models))


def in_blocks[P: ScoredPath](
    score: Callable[[Gaussians, np.ndarray, Sequence[P]], np.ndarray],
    gaussians: Gaussians,
    speakers: SpeakerModels,
    paths: Iterable[P],
) -> Iterator[tuple[P, np.ndarray]]:
    """Each path with the result for each of its models. `score` gives [paths, models]."""
    at_once = np.clip(_MEANS_AT_ONCE // gaussians.means.size, 1, _MODELS_AT_ONCE)
    for block, models in _blocks(paths):
        groups = np.array_split(models, -(-len(models) // at_once))
        results = np.hstack([score(gaussians, speakers.means(g), block) for g in groups])
        for path, row in zip(block, results, strict=True):
            yield path, row[np.searchsorted(models, path.models)]


def rescore(
    gaussians: Gaussians, speakers: SpeakerModels, paths: Iterable[ScoredPath]
) -> Iterator[tuple[int, np.ndarray]]:
    """Each path's key, and the mean ratio over its frames for each of its models, in any order."""
    singly: list[tuple[int, np.ndarray]] = []

    def crowded() -> Iterator[ScoredPath]:
        """A path with few of the models would waste most of a block's product."""
        for path in paths:
            if len(path.models) * _SPARSE >= len(speakers):
                yield path
                continue
            every = gaussians.means, *(speakers[model] for model in path.models.tolist())
            sums = np.array([along(gaussians, path.features, path.pdfs, m).sum() for m in every])
            singly.append((path.key, (sums[1:] - sums[0]) / len(path.pdfs)))

    for path, sums in in_blocks(summed_ratios, gaussians, speakers, crowded()):
        yield path.key, sums / len(path.pdfs)
    yield from singly
