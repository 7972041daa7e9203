"""MLLR of the means, from Kaldi's regression tree and statistics.

The result is that of `gmm-est-regtree-mllr`, whose transforms no Kaldi program applies to a stored
model. That program also adds up its equations frame by frame, where once a Gaussian is enough.
"""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from kaldi_local.gaussians import Gaussians
from kaldi_local.model import Hmm
from kaldi_local.runner import run
from kaldi_local.statistics import Statistics

# Both are Kaldi's limits.
_LEAST_FRAMES = 1000
_WORST_CONDITION = 1e9


@dataclass(frozen=True)
class RegressionTree:
    """Every node comes before its parent."""

    members: np.ndarray  # [nodes, gaussians] whether the Gaussian is at or below the node

    @classmethod
    def parse(cls, text: str, gaussians: Gaussians) -> Self:
        listed = text.partition("<PARENTS>")[2].partition("</PARENTS>")[0]
        parents = list(map(int, re.findall(r"\d+", listed)))
        members = np.zeros((len(parents), len(gaussians.weights)), bool)
        for leaf, numbers in enumerate(re.findall(r"<CLASS>([^<]*)", text)):
            pdfs, places = np.array(numbers.split()[2:], int).reshape(-1, 2).T
            members[leaf, gaussians.offsets[pdfs] + places] = True
        for node, parent in enumerate(parents):
            members[parent] |= members[node]
        return cls(members)


def regression_tree_text(hmm: Hmm, classes: int) -> str:
    """Silence is one class, and the Gaussians of speech are clustered into the others."""
    silences = ":".join(map(str, sorted(hmm.phones.silences)))
    options = ["--binary=false", f"--max-leaves={classes}", f"--sil-phones={silences}"]
    return run(["gmm-make-regtree", *options, hmm.model, "-"]).decode()


def mllr_means(gaussians: Gaussians, tree: RegressionTree, statistics: Statistics) -> np.ndarray:
    """mean = W [prior mean, 1], with the W of the lowest node that has enough speech.

    Without such a node, or if its speech does not determine W, a mean stays as it is.
    """
    extended = np.hstack([gaussians.means, np.ones((len(gaussians.means), 1))])
    means, waiting = gaussians.means.copy(), np.ones(len(extended), bool)
    for members in tree.members:
        own = members & waiting
        if own.any() and statistics.counts[members].sum() >= _LEAST_FRAMES:
            waiting &= ~own
            seen = members & (statistics.counts > 0)
            counts, sums = statistics.counts[seen], statistics.sums[seen]
            transform = _transform(extended[seen], gaussians.precisions[seen], counts, sums)
            if transform is not None:
                means[own] = extended[own] @ transform.T
    return means


def _transform(
    extended: np.ndarray, precisions: np.ndarray, counts: np.ndarray, sums: np.ndarray
) -> np.ndarray | None:
    """The most likely W [d, d + 1]. Each row is a weighted least-squares fit."""
    normal = np.stack([(extended.T * weights) @ extended for weights in precisions.T * counts])
    eigenvalues = np.linalg.eigvalsh(normal)
    if (eigenvalues[:, 0] * _WORST_CONDITION < eigenvalues[:, -1]).any():
        return None
    return np.linalg.solve(normal, ((sums * precisions).T @ extended)[..., None])[..., 0]
