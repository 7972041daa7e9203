import numpy as np

from promptsv.text.competitor_odds import CompetitorOdds
from promptsv.text.competitors import Edit
from promptsv.text.evidence import Evidence


def trial(rng, edit=None):
    """Right answers often seem to drop a word, but never to add one."""
    edits = rng.normal(-40, 10, (5, len(Edit)))
    edits[0, Edit.DROPPED] = rng.normal(20, 10)
    if edit is not None:
        edits[rng.integers(5), edit] = rng.normal(120 if edit is Edit.DROPPED else 10, 5)
    lenient = [Edit.LENIENTLY_REPLACED, Edit.LENIENTLY_ADDED]
    edits[:, lenient] = edits[:, [Edit.REPLACED, Edit.ADDED]] + 20
    return Evidence(np.zeros(5), np.zeros((5, 2)), np.ones(5), rng.normal(size=(5, 2)), edits)


def test_each_kind_of_edit_learns_the_margin_that_gives_it_away():
    rng, kinds = np.random.default_rng(0), [Edit.DROPPED, Edit.ADDED] * 50
    odds = CompetitorOdds.fit([trial(rng) for _ in kinds], [trial(rng, kind) for kind in kinds])
    assert np.mean([odds(trial(rng)) < 0 for _ in kinds]) > 0.95
    assert np.mean([odds(trial(rng, kind)) > 0 for kind in kinds]) > 0.95


def test_a_margin_counts_for_less_where_right_answers_have_it_too():
    """The first measure stands for an accent, under which any word may seem replaced."""
    rng = np.random.default_rng(0)

    def spoken(accent, margin):
        found = trial(rng)
        found.word_measures[:, 0], found.margins[2, Edit.REPLACED] = accent, margin
        return found

    right = [spoken(accent, 40 * accent - 20) for accent in [0, 1] * 400]
    odds = CompetitorOdds.fit(right, [spoken(accent, 80 * accent + 20) for accent in [0, 1] * 400])
    assert odds(spoken(1, 20)) < 0 < odds(spoken(0, 20))
    assert odds(spoken(1, 5000)) > 5
