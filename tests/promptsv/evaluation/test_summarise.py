import math
from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pytest

from promptsv.data.trials import TrialList
from promptsv.errors import PromptsvError
from promptsv.evaluation.bootstrap import Estimate, draw_speakers, paired_p_value, paired_ratio
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summary import ListSummary
from tests.scored import scores, summary_of


def one_model_each(trials):
    return Speakers.of(trials, {name: name for name in trials.models})


def test_figures_of_a_group_equal_their_definitions(trials, systems, summary):
    targets, nontargets = (
        systems["good"].score[(trials.type == kind) & (trials.group == 1)] for kind in (0, 2)
    )

    def dcf(threshold):
        return np.mean(targets < threshold) + 9.9 * np.mean(nontargets >= threshold)

    expected = {
        "eer": eer(targets, nontargets),
        "min_dcf": min(map(dcf, targets)),
        "act_dcf": dcf(math.log(9.9)),
        "cllr": (np.log2(1 + np.exp(-targets)).mean() + np.log2(1 + np.exp(nontargets)).mean()) / 2,
        "false_accept": 100 * np.mean(nontargets >= 0.5),
        "false_reject": 100 * np.mean(targets < 0.5),
    }
    result = summary.systems[0].shown("m")["imposter-correct"]
    assert (result.targets, result.nontargets) == (120, 1320)
    assert {name: result.figures[name].value for name in expected} == pytest.approx(expected, 1e-5)


def test_replicates_equal_repeating_the_trials_of_the_drawn_speakers(trials, systems, summary):
    replicates = summary.systems[0].shown()["imposter-correct"].draws["eer"]
    model, test, score = trials.model, trials.utterance // 20, systems["good"].score
    for draw, replicate in zip(draw_speakers(12).T[:30].astype(int), replicates, strict=False):
        targets = np.repeat(score, draw[model] * (trials.type == 0))
        nontargets = np.repeat(score, draw[model] * draw[test] * (trials.type == 2))
        half_a_trial = 50 / len(targets)  # replicates use binned scores
        assert replicate == pytest.approx(eer(targets, nontargets), abs=half_a_trial)


def test_intervals_cover_the_true_eer_when_speakers_differ():
    rng = np.random.default_rng(0)
    model, utterance = np.indices((40, 60), np.int32).reshape(2, -1)
    is_target = utterance < 20
    names = [str(index) for index in range(60)]
    trials = TrialList(names[:40], names, model, utterance, type=np.where(is_target, 4, 5))
    runs = {
        str(n): scores(
            (rng.normal(size=40)[model] + rng.normal(size=2400)) / 2**0.5 + 2 * is_target
        )
        for n in range(40)
    }
    found = summary_of(trials, one_model_each(trials), **runs).systems
    estimates = [system.results[0].figures["eer"] for system in found]
    true_eer = 15.87  # unit normals two apart
    assert sum(estimate.low < true_eer < estimate.high for estimate in estimates) >= 35
    assert max(estimate.high - estimate.low for estimate in estimates) < 10


def test_paired_comparison_tells_systems_apart_and_not_a_system_from_itself(summary):
    good, poor = (s.shown()["imposter-correct"].draws["eer"] for s in summary.systems)
    assert Estimate.of(good - poor).high < 0 < paired_ratio(good, poor).high < 1
    assert (Estimate.of(good - good).low, paired_ratio(good, good).low) == (0, 1)


def test_p_values_are_small_as_often_as_they_say_when_systems_are_equally_good():
    rng = np.random.default_rng(0)
    model, utterance = np.indices((30, 40), np.int32).reshape(2, -1)
    names, is_target = [str(index) for index in range(40)], utterance < 15
    trials = TrialList(names[:30], names, model, utterance, type=np.where(is_target, 4, 5))
    runs = {
        str(n): scores(rng.normal(size=30)[model] + rng.normal(size=1200) + 2 * is_target)
        for n in range(40)
    }
    found = summary_of(trials, one_model_each(trials), **runs).systems
    eers = [system.results[0].draws["eer"] for system in found]
    p_values = np.array([paired_p_value(*pair) for pair in combinations(eers, 2)])
    assert 0.01 < np.mean(p_values < 0.05) < 0.1
    assert 0.35 < np.mean(p_values < 0.5) < 0.65
    assert paired_p_value(eers[0], eers[0]) == 1


def test_only_a_type_that_a_system_cannot_see_is_said_to_mean_nothing(trials, summary):
    noise = np.random.default_rng(0).normal(size=(12, 240, 2))
    systems = {
        "voice": scores(noise[trials.model, trials.utterance, 0]),
        "words": scores(noise[0, trials.utterance, trials.prompt]),
        "broken": scores(np.zeros(len(trials))),
    }
    found = [*summary_of(trials, **systems).systems, *summary.systems]
    assert [{(r.type, r.note) for r in system.results if r.note} for system in found] == [
        {("target-wrong", "ignores the prompt")},
        {("imposter-correct", "ignores the speaker")},
        *[set()] * 3,
    ]
    assert found[1].diagnosis["type"] == "target-wrong"


def test_few_speakers_give_no_interval(trials, systems):
    speakers = Speakers.of(trials, {name: name[:2] for name in trials.models})
    summary = summary_of(trials, speakers, good=systems["good"])
    assert summary.systems[0].results[0].figures["eer"].low is None


def test_models_that_stand_in_for_speakers_give_no_interval(trials, systems, summary):
    found = summary_of(trials, good=systems["good"])
    assert {e.low for result in found.systems[0].results for e in result.figures.values()} == {None}
    assert "--speakers" in found.why_no_intervals
    assert summary.why_no_intervals == ""


def test_speakers_without_target_trials_do_not_count_towards_an_interval(trials, systems, speakers):
    four = replace(trials, type=np.where(trials.model < 4, trials.type, 2))
    assert "Fewer than 5" in summary_of(four, speakers, **systems).why_no_intervals


def test_a_group_called_all_keeps_its_trials(many_groups, trials, systems):
    results = [r for r in many_groups.systems[0].results if r.type == "target-wrong"]
    targets = {result.group: result.targets for result in results}
    assert (targets.pop("all"), sum(targets.values()), targets["all (group)"]) == (240, 240, 18)
    both = replace(trials, groups=["all", "all (group)"])
    assert len(summary_of(both, good=systems["good"]).groups) == 2
    only = replace(trials, groups=["all"], group=0 * trials.group)
    assert summary_of(only, good=systems["good"]).groups == []


def test_a_group_without_targets_keeps_its_rows_and_says_so(trials, systems):
    regrouped = replace(trials, group=(trials.type == 3).astype(np.int32))
    system = summary_of(regrouped, good=systems["good"]).systems[0]
    notes = {r.group: r.note for r in system.results if r.type == "imposter-wrong"}
    assert (notes["m"], notes["f"]) == ("no target trials", "no non-target trials")


def test_rejected_trials_are_counted_by_type_even_in_a_list_without_types(trials, systems, summary):
    counts = {count["type"]: count["count"] for count in summary.systems[1].rejections}
    assert list(counts.values()) == [1, 1, 11, 11]
    untyped = summary_of(replace(trials, type=None), **systems).systems[1]
    assert untyped.rejections == [
        {"type": "all", "reason": "too short", "count": 24, "utterances": ["s00-0"]}
    ]
    assert untyped.results == []


def test_the_worst_speaker_and_trial_are_found(trials, speakers):
    score = np.where((trials.type == 0) & (trials.model != 7), 1.0, -1.0)
    score[3] = 9
    diagnosis = summary_of(trials, speakers, one=scores(score, 0)).systems[0].diagnosis
    assert diagnosis["speakers"] == [["s07", 20, 20, 0, 220]]
    worst = next(trial for trial in diagnosis["trials"] if trial["type"] == "target-wrong")
    assert (worst["line"], worst["utterance"], worst["score"]) == (5, "s00-1", 9)


def test_a_summary_survives_saving(summary, tmp_path):
    summary.save(tmp_path / "summary.json")
    np.testing.assert_equal(asdict(ListSummary.load(tmp_path / "summary.json")), asdict(summary))


@pytest.mark.parametrize("text", ["{", "[]", '{"name": "test", "systems": []}', '{"": "Path"}'])
def test_a_damaged_summary_is_named(tmp_path, text):
    (tmp_path / "test.json").write_text(text)
    with pytest.raises(PromptsvError, match=r"test\.json is damaged"):
        ListSummary.load(tmp_path / "test.json")
