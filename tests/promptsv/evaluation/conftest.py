from dataclasses import replace

import numpy as np
import pytest

from promptsv.base.unscorable import REJECTING_SCORE, Unscorable
from promptsv.data.trials import TrialList
from promptsv.evaluation.speakers import Speakers
from promptsv.scoring.scores import Scores
from tests.scored import scores, summary_of


@pytest.fixture(scope="session")
def trials():
    """12 speakers in two groups, 20 tests each, every pair with a right and a wrong prompt."""
    model, utterance, wrong = np.indices((12, 240, 2), np.int32).reshape(3, -1)
    return TrialList(
        models=[f"s{index:02}" for index in range(12)],
        utterances=[f"s{index // 20:02}-{index}" for index in range(240)],
        model=model,
        utterance=utterance,
        prompts=["right", "<b>wrong</b>"],
        prompt=wrong,
        groups=["f", "m"],
        group=model // 6,
        type=(2 * (model != utterance // 20) + wrong).astype(np.int8),
    )


@pytest.fixture(scope="session")
def speakers(trials):
    speaker_of = {name: name[:3] for name in trials.models + trials.utterances}
    return Speakers.of(trials, speaker_of, speaker_of)


@pytest.fixture(scope="session")
def systems(trials):
    """`good` has a threshold. `poor` rejects the first utterance."""
    rng = np.random.default_rng(1)
    noise = rng.normal(size=len(trials)) + rng.normal(scale=0.5, size=12)[trials.model]
    good = (2 * noise + np.array([3, -2, -3, -6])[trials.type]).astype(np.float32)
    unscorable = np.where(trials.utterance == 0, Unscorable.TOO_SHORT, 0).astype(np.int8)
    poor = np.where(unscorable, REJECTING_SCORE, good + 3 * rng.normal(size=len(trials)))
    return {"good": scores(good, threshold=0.5), "poor": Scores(poor, unscorable)}


@pytest.fixture(scope="session")
def summary(trials, systems, speakers):
    return summary_of(trials, speakers, "clean", **systems)


@pytest.fixture(scope="session")
def voice(trials):
    """A system that ignores the prompt."""
    noise = np.random.default_rng(2).normal(size=(12, 240))[trials.model, trials.utterance]
    return scores(noise + 2 * (trials.type < 2))


@pytest.fixture(scope="session")
def many_groups(trials, systems, speakers):
    """14 groups, each with tests of every speaker. One is called `all`."""
    groups = ["all", *(f"g{number}" for number in range(13))]
    grouped = replace(trials, groups=groups, group=trials.utterance % 14)
    return summary_of(grouped, speakers, "many", **systems)
