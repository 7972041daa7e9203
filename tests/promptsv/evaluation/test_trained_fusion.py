from dataclasses import replace

import numpy as np
import pytest

from promptsv.data.trials import TrialList
from promptsv.errors import PromptsvError
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.trained_fusion import ScoredList, fuse
from tests.scored import scores


def scored(prefix, seed=0):
    """Two parts with independent unit noise, whose targets lie 1 and 2 above their non-targets."""
    model, test = np.indices((20, 1000), np.int32).reshape(2, -1)
    is_target = model == test % 20
    names = [f"{prefix}{number}" for number in range(1000)]
    trials = TrialList(names[:20], names, model, test, type=np.where(is_target, 4, 5))
    speaker_of = {name: names[number % 20] for number, name in enumerate(names)}
    noise = np.random.default_rng(seed).normal(size=(2, len(model)))
    parts = {f"part{d}": scores(noise[d - 1] + d * is_target) for d in (1, 2)}
    return ScoredList(prefix, trials, Speakers.of(trials, speaker_of, speaker_of), parts)


def test_other_speakers_get_the_true_likelihood_ratio():
    wanted = scored("eval", 1)
    llrs, how = fuse(scored("dev"), wanted)
    true = wanted.parts["part1"].score + 2 * wanted.parts["part2"].score - 2.5
    assert np.abs(llrs - true).mean() < 0.2
    assert how.startswith("Fitted on dev, as -2.")


def test_no_trial_of_a_speaker_bears_on_the_fit_that_scores_them():
    both = scored("dev")
    of_first = (both.speakers.model == 0) | (both.speakers.test == 0)
    spoilt = {name: scores(np.where(of_first, -9, 1) * p.score) for name, p in both.parts.items()}
    (before, how), (after, _) = (fuse(d, both) for d in (both, replace(both, parts=spoilt)))
    own = both.speakers.model == 0
    assert np.array_equal(before[own], after[own])
    assert np.abs(before - after)[~own].mean() > 0.2
    assert "cross-validated by speaker in 5 folds" in how


def test_fitted_trials_are_refused_where_speakers_are_unknown():
    both = scored("dev")
    both = replace(both, speakers=Speakers.of(both.trials))
    with pytest.raises(PromptsvError, match="cannot be reported on dev"):
        fuse(both, both)


def test_wrong_texts_do_not_count_against_parts_that_ignore_the_prompt(trials, speakers):
    noise = np.random.default_rng(0).normal(size=(12, 240))[trials.model, trials.utterance]
    part = scores(noise + 2 * (trials.type < 2))
    both = ScoredList("dev", trials, replace(speakers, known=True), {"voice": part})
    slope = np.polyfit(part.score, fuse(both, both)[0], 1)[0]
    assert slope == pytest.approx(2, abs=0.3)
