"""The model of an imposter's score, on simulated embeddings."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from promptsv.learning.calibration import Calibration, NontargetSummary
from promptsv.speaker.cohort import COHORT_SIZE, ImposterModel, Pool
from promptsv.speaker.embedding import Projection
from promptsv.speaker.model import BandModel, Subsystems, Voice
from promptsv.speaker.vectors import unit

SIZE = 80  # gives strangers' cosines about the deviation that CAM++'s have
NUMBERS = ImposterModel(
    best=2,
    answer_weight=0.5,
    offset=2,
    prior=4,
    prior_people=1,
    own_weight=0.5,
    usual_own=10,
    deviation=2,
    one_person=0.7,
)


def test_the_threshold_of_a_worked_example():
    """Own score 6 gives the prior 2. The cohort says 0.5 x 2 + 2, with weight 3 of 4."""
    answers = np.array([[3], [0], [1]])
    assert NUMBERS.threshold(answers, 6, norm.sf(1)) == pytest.approx([2.75 + 2])
    assert NUMBERS.threshold(answers[:0], np.nan, 0.5) == pytest.approx([4])


@pytest.mark.parametrize("band", ["wide", "narrow"])
def test_an_ordinary_cohort_lowers_the_threshold_with_each_person(band):
    numbers, usual = ImposterModel.of(f"embedding, {band}"), np.zeros((COHORT_SIZE, 1))
    thresholds = [numbers.threshold(usual[:n], np.nan, 0.01) for n in range(COHORT_SIZE)]
    assert (np.diff(thresholds, axis=0) < 0).all()


def people_of(place, count, rng):
    """Rows whose cosines with each other are about `place @ place`."""
    vectors = unit(place + (1 - place @ place) ** 0.5 * unit(rng.normal(size=(count, SIZE))))
    return np.column_stack([vectors, np.ones(count)])


def pool_of(rows):
    background = NontargetSummary.of(np.random.default_rng(0).normal(0.2, 0.11, 9999), 100)
    subsystems = Subsystems([], [Projection(np.zeros(SIZE), np.eye(SIZE))])
    model = BandModel(None, subsystems, Calibration([1.0], 0), background)
    return Pool(model, ImposterModel.of("embedding, wide"), list(map(Voice, rows)))


def accepted(pool, victims, imposters):
    passed = []
    for victim in map(Voice, victims):
        cohort = pool.people(victim, np.ones(len(pool.voices), bool))[:COHORT_SIZE]
        thresholds = pool.thresholds(victim, pool.scores(cohort, imposters), 0.01)
        passed.append(pool.model.score([victim], imposters) > thresholds)
    return np.mean(passed)


def test_a_poor_channel_keeps_its_cohort_among_many_other_accounts():
    rng, poor = np.random.default_rng(0), 0.45**0.5 * np.eye(SIZE)[0]
    own, victims, imposters = (people_of(poor, count, rng) for count in (12, 20, 200))
    flood = people_of(0 * poor, 240, rng)
    assert accepted(pool_of(flood), victims, imposters) > 0.1
    assert accepted(pool_of(np.vstack([flood, own])), victims, imposters) < 0.015


def test_a_person_counts_once_and_the_claimed_one_not_at_all():
    rng = np.random.default_rng(0)
    claimed, *others = people_of(np.zeros(SIZE), 4, rng)
    pool = pool_of([*[others[0]] * 20, claimed, *others[1:], claimed])
    people = pool.people(Voice(claimed), np.ones(24, bool))
    assert sorted(people) == [0, 21, 22]
    cosines = [pool.voices[place].vector[:-1] @ claimed[:-1] for place in people]
    assert cosines == sorted(cosines, reverse=True)
    assert not len(replace(pool, voices=[]).people(Voice(claimed), np.ones(0, bool)))
