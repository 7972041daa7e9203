"""The default systems on recordings of real people, from the corpus to the metrics."""

import os
from pathlib import Path

import pandas as pd
import pytest

from promptsv.corpora import import_corpus
from tests.running import snakemake

# The most that each EER may be, in percent: (system, list, non-target type).
CEILINGS = {
    ("si-alignment", "clean", "imposter-correct"): 1.5,
    ("interpolated", "clean", "target-wrong"): 13,
    ("recommended", "clean", "imposter-correct"): 1.5,
    ("recommended", "clean", "target-wrong"): 1.5,
    ("recommended", "mismatch", "imposter-correct"): 4.5,
    ("recommended", "mismatch", "target-wrong"): 2.5,
}


@pytest.mark.slow
@pytest.mark.skipif(
    "PROMPTSV_CORPORA" not in os.environ,
    reason="set PROMPTSV_CORPORA to a folder that holds arabic-digits (docs/corpora.md)",
)
def test_error_rates_on_spoken_digits(tmp_path):
    dataset = tmp_path / "digits"
    import_corpus(
        "arabic-digits", Path(os.environ["PROMPTSV_CORPORA"], "arabic-digits"), dataset, {}
    )
    for name in ("edited", "near-miss"):
        (dataset / f"trials/{name}.tsv").unlink()
    snakemake(tmp_path, {"datasets": {"digits": {"path": str(dataset)}}})
    metrics = pd.read_csv(tmp_path / "results/digits/metrics.tsv", sep="\t")
    eers = metrics[metrics.group == "all"].set_index(["system", "list", "type"]).eer
    assert {key: eers[key] for key in CEILINGS if not eers[key] <= CEILINGS[key]} == {}
