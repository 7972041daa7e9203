"""The default systems on recordings of real people, from the corpus to the metrics."""

import os
from pathlib import Path

import pandas as pd
import pytest

from harness.running import snakemake
from promptsv.corpora import import_corpus
from promptsv.pipeline.config import load_config

# The most that each EER may be, in percent: (system, list, non-target type). Each is the figure of
# docs/results.md and a few more errors, since one target trial is 0.16.
CEILINGS = {
    ("si-alignment", "clean", "imposter-correct"): 1.3,
    ("si-alignment", "mismatch", "imposter-correct"): 4,
    ("interpolated", "clean", "target-wrong"): 1.8,
    ("interpolated", "mismatch", "target-wrong"): 2.6,
    ("recommended", "clean", "imposter-correct"): 1,
    ("recommended", "clean", "target-wrong"): 0.5,
    ("recommended", "mismatch", "imposter-correct"): 2.1,
    ("recommended", "mismatch", "target-wrong"): 0.7,
}

pytestmark = [
    pytest.mark.real_speech,
    pytest.mark.skipif(
        "PROMPTSV_CORPORA" not in os.environ,
        reason="set PROMPTSV_CORPORA to a folder that holds arabic-digits (docs/corpora.md)",
    ),
]


@pytest.fixture(scope="module")
def metrics(workspace):
    dataset, corpus = workspace / "real/digits", Path(os.environ["PROMPTSV_CORPORA"])
    if not dataset.exists():
        import_corpus("arabic-digits", corpus / "arabic-digits", dataset, {})
        for name in ("edited", "near-miss"):
            (dataset / f"trials/{name}.tsv").unlink()
    entry = {"path": str(dataset), "systems": [*load_config({})["default_systems"], "login"]}
    snakemake(dataset.parent, {"datasets": {"digits": entry}}, "metrics")
    rows = pd.read_csv(dataset.parent / "results/digits/metrics.tsv", sep="\t")
    return rows[rows.group == "all"].set_index(["system", "list", "type"])


def test_error_rates_on_spoken_digits(metrics):
    assert {
        key: metrics.eer[key] for key in CEILINGS if not metrics.eer[key] <= CEILINGS[key]
    } == {}


def test_strangers_and_replays_stay_out_of_the_login_and_its_people_get_in(metrics):
    login = metrics.loc["login"]
    assert login.false_accept.max() <= 1
    assert login.false_reject["clean"].max() <= 5
