import numpy as np
import pytest
from scipy.signal import correlate

from promptsv.learning.augment import _filtered, degrade, degraded_copy


@pytest.mark.parametrize("rate", [8000, 16000])
def test_a_copy_differs_from_its_original_but_keeps_its_timing(rate):
    samples = np.random.default_rng(0).standard_normal(rate + 17, np.float32)
    for seed in range(20):
        copy = degrade(samples, rate, np.random.default_rng(seed))
        lag = np.abs(correlate(copy, samples)).argmax() - (len(samples) - 1)
        assert (len(copy), lag) == (len(samples), 0)
        assert np.corrcoef(copy, samples)[0, 1] < 0.99


@pytest.mark.parametrize("samples", [np.zeros(4000), np.ones(1), np.full(500, 1e-30)])
def test_silence_and_tiny_recordings_stay_finite(samples):
    copies = [degrade(samples, 8000, np.random.default_rng(seed)) for seed in range(10)]
    assert np.abs(copies).max() <= 1


def test_a_copy_depends_on_its_key_and_number_alone():
    samples = np.random.default_rng(0).standard_normal(4000, np.float32)
    first, again, *others = (
        degraded_copy(samples, 8000, *name) for name in [(5, 1), (5, 1), (5, 2), (6, 1)]
    )
    assert np.array_equal(first, again)
    assert not any(np.allclose(first, other) for other in others)


def test_filtering_in_blocks_equals_one_convolution():
    rng = np.random.default_rng(0)
    samples, echo = rng.normal(size=12_345), rng.normal(size=3200)
    found = _filtered(samples, np.fft.rfft(echo, 8192))
    np.testing.assert_allclose(found, np.convolve(samples, echo)[: len(samples)], atol=1e-3)
