import numpy as np
import pytest
from scipy.special import logsumexp

from promptsv.scoring.mixing import mix


@pytest.mark.parametrize("spread", [0.01, 5, 40, 3000])
@pytest.mark.parametrize("models", [1, 37])
def test_the_sums_are_scipys_however_large_the_ratios(spread, models):
    rng = np.random.default_rng(0)
    ratios = rng.normal(0, spread, (50, models)).astype(np.float32)
    rows, found = rng.integers(50, size=(200, 3)), np.empty((200, models), np.float32)
    log_posteriors = -rng.exponential(spread, rows.shape).astype(np.float32)
    mix(ratios, rows, log_posteriors, found)
    expected = logsumexp(ratios[rows].astype(float) + log_posteriors[..., None], axis=1)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-5)
