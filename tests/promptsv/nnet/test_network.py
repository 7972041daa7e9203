import numpy as np
import pytest

from kaldi_local.features import FrontEnd, extract
from promptsv.corpora.synthesis import synthesise
from promptsv.nnet.bands import BANDS, log_spectrum, normalised
from promptsv.nnet.network import STRIDE, forward, gradients, initial_weights, windows


def test_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    weights = initial_weights(4, 8, 4, 5, rng)
    x, labels = (
        windows(rng.standard_normal((30, 4), np.float32)),
        rng.integers(5, size=(10, STRIDE)),
    )

    def loss(layer, change):
        changed = [
            matrix + change * (n == layer) if n == layer else matrix
            for n, matrix in enumerate(weights)
        ]
        return -np.take_along_axis(forward(changed, x), labels, axis=1).mean(dtype=float)

    for layer, gradient in enumerate(gradients(weights, x, labels)[0]):
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        slope = (loss(layer, step) - loss(layer, -step)) / 2e-3
        assert slope == pytest.approx(np.linalg.norm(gradient), rel=0.02)


@pytest.mark.parametrize("frames", [1, 3, 4, 11])
def test_every_frame_falls_in_the_middle_of_a_window(frames):
    found = windows(np.arange(frames, dtype=np.float32)[:, None])
    assert len(found) == -(-frames // STRIDE)
    assert found[:, STRIDE : 2 * STRIDE].ravel()[:frames].tolist() == list(range(frames))


def test_the_spectrum_from_cepstra_has_the_shape_of_kaldis_filter_banks():
    speech = [(0, synthesise("seven", 0, 0, 16_000))]
    ((_, cepstra),), ((_, banks),) = (
        extract(FrontEnd(16_000, BANDS, n), speech) for n in (BANDS, None)
    )
    ours = log_spectrum(cepstra, BANDS)[:, 1:]
    difference = (ours - ours.mean(1, keepdims=True)) - (banks - banks.mean(1, keepdims=True))
    assert difference.std() < 0.1 * banks.std(axis=1).mean()


def test_pauses_do_not_change_what_the_classifier_sees_of_the_speech():
    rng = np.random.default_rng(0)
    speech, pause = rng.normal(20, 2, (100, 1 + BANDS)), rng.normal(8, 0.2, (300, 1 + BANDS))
    short, long = (normalised(np.vstack([speech, pause[:n]]))[:100] for n in (30, 300))
    # Removing the mean of all frames would shift them by about 6 before scaling.
    np.testing.assert_allclose(short, long, atol=0.1)
