import numpy as np
import pytest

from promptsv.speaker.calibration import calibrate, trials_of
from promptsv.speaker.embedding import Projection
from promptsv.speaker.model import Subsystems


def simulated(people, separation):
    """Speaker n is `people[n]`. A person's own voice scores this much higher."""
    claimed, spoke = np.repeat(np.indices((len(people), len(people))).reshape(2, -1), 60, axis=1)
    same = np.array(people)[claimed] == np.array(people)[spoke]
    scores = np.random.default_rng(0).normal(separation * same, 0.7)
    fields = [("scores", float, (1,)), ("claimed", int), ("spoke", int)]
    return np.rec.fromarrays([scores[:, None], claimed, spoke], fields)


def raw_threshold(trials):
    """The score at which 1% of imposters pass."""
    calibration, imposters = calibrate(trials)
    return (imposters.threshold(0.01).llr - calibration.offset) / sum(calibration.weights)


def test_one_person_under_two_names_does_not_set_the_threshold(caplog):
    distinct = raw_threshold(simulated(range(15), 4))
    assert not caplog.text
    assert raw_threshold(simulated([*range(14), 0], 4)) == pytest.approx(distinct, abs=0.1)
    assert "sound like one person" in caplog.text


def test_a_model_that_confuses_many_speakers_is_not_excused(caplog):
    confused = raw_threshold(simulated([0, 0, 0, 1, 1, 1, *range(2, 11)], 4))
    assert confused > 4
    assert not caplog.text


def test_a_subsystem_that_tells_nothing_gets_little_weight():
    trials = simulated(range(40), 2)
    noise = np.random.default_rng(1).normal(size=trials.scores.shape)
    fields = [("scores", float, (2,)), ("claimed", int), ("spoke", int)]
    columns = [np.hstack([trials.scores, noise]), trials.claimed, trials.spoke]
    useful, useless = calibrate(np.rec.fromarrays(columns, fields))[0].weights
    assert 0 < useless < 0.1 * useful


def test_no_recording_or_copy_of_it_is_tested_against_a_voice_that_it_enrolled():
    """Recordings are orthogonal, so only such a trial could score above zero."""
    rows = [(key, key // 4, copy == 0, True) for key in range(12) for copy in range(2)]
    labels = np.rec.fromrecords(rows, names="recording,speaker,is_enrolled,is_test")
    subsystems = Subsystems([], [Projection(np.zeros(12), np.eye(12))])
    trials = trials_of(subsystems, np.eye(13)[labels.recording], labels)
    assert not trials.scores.any()
    assert np.sum(trials.claimed == trials.spoke) == len(labels)
    assert np.sum(trials.claimed != trials.spoke) == 3 * 4 * 16
