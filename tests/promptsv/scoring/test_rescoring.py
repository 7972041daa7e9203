import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from kaldi_local.gaussians import Gaussians
from promptsv.scoring.rescoring import ScoredPath, rescore
from promptsv.scoring.speakers import SpeakerModels


def slow_log_likelihood(gaussians, means, frame, pdf):
    own = slice(*gaussians.offsets[pdf : pdf + 2])
    densities = norm.logpdf(frame, means[own], gaussians.precisions[own] ** -0.5).sum(axis=1)
    return logsumexp(densities, b=gaussians.weights[own])


@pytest.mark.parametrize(
    ("models", "tried", "shift"),
    [(3, 3, 0.3), (600, 300, 0.3), (600, 1, 0.3), (3, 3, 30)],
    ids=["grid", "more models than one pass takes", "sparse", "ratios that overflow"],
)
def test_ratios_equal_a_frame_by_frame_sum(tmp_path, models, tried, shift):
    rng = np.random.default_rng(0)
    sizes = [1, 4, 1, 2, 7]
    weights = np.concatenate([rng.dirichlet(np.ones(size)) for size in sizes])
    prior, variances = rng.normal(size=(15, 6)), rng.uniform(0.5, 2, (15, 6))
    gaussians = Gaussians(*map(np.float32, (weights, prior, variances)), np.cumsum(sizes)[:-1])
    means = np.float32(prior + shift * rng.normal(size=(models, 15, 6)))
    np.save(tmp_path / "means.npy", means)
    paths = [
        ScoredPath(
            key,
            rng.normal(size=(1 + key % 9, 6)).astype(np.float32),
            rng.integers(5, size=1 + key % 9),
            rng.choice(models, tried, replace=False),
        )
        for key in range(120)
    ]
    found = dict(rescore(gaussians, SpeakerModels([tmp_path / "means.npy"]), paths))
    assert len(found) == len(paths)
    for path in paths[::7]:
        ratios = [
            slow_log_likelihood(gaussians, means[path.models[-1]], frame, pdf)
            - slow_log_likelihood(gaussians, prior, frame, pdf)
            for frame, pdf in zip(path.features, path.pdfs, strict=True)
        ]
        assert found[path.key][-1] == pytest.approx(np.mean(ratios), rel=1e-4, abs=1e-4)
