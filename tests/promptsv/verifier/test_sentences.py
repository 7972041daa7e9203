"""A verifier of tied triphones, on sentences that are not those of the enrollment."""

import numpy as np
import pytest

from harness.people import People
from harness.running import models_of
from promptsv import Verifier
from promptsv.evaluation.metrics import eer


@pytest.fixture(scope="module")
def readers(datasets):
    return People(datasets["sentences"])


@pytest.fixture(scope="module")
def verdicts(results, readers, tmp_path_factory):
    with Verifier(results / "sentences/verifier", tmp_path_factory.mktemp("store")) as verifier:
        for name in readers.names:
            verifier.enroll(name, *readers.enrollment(name))
        return [verifier.verify(*claim) for claim in readers.claims()]


@pytest.mark.parametrize(("field", "system"), [("score", "recommended"), ("text", "text")])
def test_scores_are_the_pipelines(results, verdicts, field, system):
    expected = np.loadtxt(results / f"sentences/scores/test/{system}.txt", usecols=2)
    np.testing.assert_allclose([getattr(own, field) for own in verdicts], expected, atol=1e-3)


@pytest.mark.parametrize("kind", ["target-wrong", "imposter-correct"])
def test_other_words_and_other_voices_score_low_and_stay_out(readers, verdicts, kind):
    right, wrong = (
        [own for own, trial in zip(verdicts, readers.trials, strict=True) if trial["type"] == name]
        for name in ("target-correct", kind)
    )
    assert eer([own.score for own in right], [own.score for own in wrong]) <= 10
    assert np.mean(list(map(bool, wrong))) <= 0.1


def test_the_text_model_learns_from_the_papers_hmm_unless_words_have_more_states(results):
    def models(dataset):
        return {path.name for path in models_of(results, dataset).glob("models/*")}

    assert (models("sentences"), models("digits")) == ({"hmm"}, {"hmm", "words"})
