import numpy as np

from promptsv.text.evidence import Evidence
from promptsv.text.rival_odds import RivalOdds
from promptsv.text.rivals import Edit, Margins


def trial(rng, edit=None):
    """Right answers often seem to drop a word, but never to add one."""
    edits = rng.normal(-40, 10, (5, len(Edit)))
    edits[0, Edit.DROPPED] = rng.normal(20, 10)
    if edit is not None:
        edits[rng.integers(5), edit] = rng.normal(120 if edit is Edit.DROPPED else 10, 5)
    frames = 36 * (np.arange(5)[:, None] + [0, 1])
    return Evidence(np.zeros(5), frames, np.ones(5), np.full(5, 9), Margins(edits, 0))


def test_each_kind_of_edit_learns_the_margin_that_gives_it_away():
    rng, kinds = np.random.default_rng(0), [Edit.DROPPED, Edit.ADDED] * 50
    odds = RivalOdds.fit([trial(rng) for _ in kinds], [trial(rng, kind) for kind in kinds])
    assert np.mean([odds(trial(rng)) < 0 for _ in kinds]) > 0.95
    assert np.mean([odds(trial(rng, kind)) > 0 for kind in kinds]) > 0.95
