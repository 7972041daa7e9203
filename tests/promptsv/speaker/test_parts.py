from collections import Counter

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from kaldi_local.features import FrontEnd, extract
from promptsv.errors import PromptsvError
from promptsv.speaker.eigenchannels import Eigenchannels
from promptsv.speaker.embedding import Projection
from promptsv.speaker.supervectors import Supervectors
from promptsv.speaker.training import sampled_recordings
from promptsv.speaker.vectors import unit
from promptsv.speaker.warping import warp_matrix


@pytest.fixture(scope="module")
def simulated():
    """60 speakers x 10 recordings, whose class means are speaker + a strong rank-2 channel."""
    rng = np.random.default_rng(0)
    speakers, loadings = np.repeat(np.arange(60), 10), rng.normal(size=(4, 4, 2))
    voices = rng.normal(0, 0.3, (60, 4, 4))
    means = voices[speakers] + np.einsum("cdr,nr->ncd", loadings, rng.normal(size=(600, 2)))
    counts = rng.uniform(50, 200, (600, 4, 1))
    sums = counts * means + np.sqrt(counts) * rng.normal(size=means.shape)
    return np.dstack([counts, sums]), speakers, loadings, voices


def test_the_channel_subspace_is_found_and_removed(simulated):
    statistics, speakers, loadings, voices = simulated
    eigenchannels = Eigenchannels.fit(statistics, speakers)
    assert (
        subspace_angles(eigenchannels.loadings.reshape(16, 2), loadings.reshape(16, 2)).max() < 0.05
    )
    voices = voices.reshape(60, 16) / np.linalg.norm(voices, axis=(1, 2))[:, None]
    assert (
        (eigenchannels.supervectors(statistics) @ voices.T).argmax(axis=1) == speakers
    ).mean() > 0.95


def test_scores_are_cosines_within_classes_with_adaptive_s_norm(simulated):
    statistics, speakers, *_ = simulated
    subsystem = Supervectors.fit(statistics, speakers, np.ones(600, bool))
    rows, vectors = (
        subsystem.extract(statistics[:3]),
        subsystem.eigenchannels.supervectors(statistics),
    )
    voice, test = (vectors[0] + vectors[1]) / np.linalg.norm(vectors[0] + vectors[1]), vectors[2]

    def likeness(a, b):
        classes = list(zip(a.reshape(4, 4), b.reshape(4, 4), strict=True))
        weights = np.array([np.linalg.norm(x) * np.linalg.norm(y) for x, y in classes])
        return np.average([x @ y for x, y in classes] / weights, weights=weights)

    sides = (
        sorted(likeness(voice, other) for other in vectors)[-100:],
        sorted(likeness(test, other) for other in subsystem.cohort_voices)[-40:],
    )
    expected = np.mean([(likeness(voice, test) - np.mean(side)) / np.std(side) for side in sides])
    score = subsystem.score(subsystem.enroll(rows[:1] + rows[1:2]), rows[2:])
    assert score.item() == pytest.approx(expected, rel=1e-2)


def test_embeddings_lose_the_direction_in_which_channels_move_them():
    shifts = np.random.default_rng(0).normal(size=(20_000, 16)) * np.append(5, np.ones(15))
    variances = np.append(25, np.ones(15)) / 2.5
    gains = np.diag(Projection.fit(shifts).matrix)
    assert gains == pytest.approx((0.4 * variances + 0.6) ** -0.5, rel=0.02)


def test_a_voiceprint_is_taken_back_to_its_embedding_but_for_the_centres_direction():
    rng = np.random.default_rng(0)
    subsystem, embedding = (
        Projection(np.eye(16)[0] / 2, rng.normal(size=(16, 16))),
        rng.normal(size=16),
    )
    restored = subsystem(embedding) @ subsystem.inverse
    assert unit(restored) == pytest.approx(unit(np.append(0, embedding[1:])))


@pytest.mark.parametrize("rate", [8000, 16000])
def test_warping_gives_the_cepstra_of_a_lower_voice(rate):
    seconds = np.arange(rate // 2) / rate

    def vowel(pitch):
        return sum(np.sin(2 * np.pi * n * pitch * seconds) / n for n in range(1, 10))

    found = extract(FrontEnd(rate, 80, 60), enumerate([vowel(275), vowel(250)]))
    high, low = (static.mean(axis=0) for _, static in found)
    warped = high @ warp_matrix(1.1, FrontEnd(rate, 80, 60))
    assert np.linalg.norm(warped - low) < np.linalg.norm(high - low) / 3


def test_a_large_background_is_sampled_evenly_and_within_bounds():
    chosen = sampled_recordings({key: str(key % 1000) for key in range(50_000)}, 400, 2500)
    assert Counter(Counter(chosen.values()).values()) == {6: 400}
    assert len({(key % 1000, number) for key, number in chosen.items()}) == 400


def test_too_few_speakers_with_two_recordings_are_refused():
    with pytest.raises(PromptsvError, match=r"needs 4 background speakers .* there are 3"):
        sampled_recordings(dict(enumerate("aabbccdefg")), 400, 2500)
