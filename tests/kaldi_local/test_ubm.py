import numpy as np
import pytest
from scipy.stats import norm

from kaldi_local.errors import KaldiError
from kaldi_local.gaussians import Gaussians
from kaldi_local.gmm import train_ubm


def test_training_recovers_the_mixture_that_made_the_frames():
    rng = np.random.default_rng(0)
    frames = np.concatenate([rng.normal(-4, 1, (3000, 3)), rng.normal(4, 2, (1000, 3))])
    ubm = train_ubm(rng.permutation(frames).astype(np.float32), 2)
    order = np.argsort(ubm.means[:, 0])
    assert ubm.weights[order] == pytest.approx([0.75, 0.25], abs=0.01)
    assert ubm.means[order].mean(axis=1) == pytest.approx([-4, 4], abs=0.1)
    assert ubm.variances[order].mean(axis=1) == pytest.approx([1, 4], rel=0.1)


@pytest.mark.slow
def test_a_large_mixture_counts_every_part_of_the_frames_on_any_number_of_threads():
    frames = np.random.default_rng(0).standard_normal((30_000, 2), np.float32)
    frames[20_000:] += 20
    alone, shared = (train_ubm(frames, 300, 2, threads) for threads in (1, 3))
    assert alone.weights[alone.means[:, 0] > 10].sum() == pytest.approx(1 / 3, abs=0.01)
    np.testing.assert_array_equal(alone.means, shared.means)


def test_few_frames_get_few_gaussians_and_hardly_any_are_refused():
    frames = np.random.default_rng(0).standard_normal((100, 3), np.float32)
    assert 1 <= len(train_ubm(frames, 64).weights) <= 5
    with pytest.raises(KaldiError, match="too few"):
        train_ubm(frames[:10], 64)


def test_log_likelihoods_are_those_of_weighted_normal_densities():
    rng = np.random.default_rng(0)
    ubm = Gaussians(np.array([0.3, 0.7]), rng.normal(size=(2, 4)), rng.uniform(0.5, 2, (2, 4)))
    frames = rng.normal(size=(5, 4))
    densities = norm.logpdf(frames[:, None], ubm.means, np.sqrt(ubm.variances)).sum(axis=2)
    expected = densities + np.log(ubm.weights)
    assert ubm.joint_log_likelihoods(frames) == pytest.approx(expected)
