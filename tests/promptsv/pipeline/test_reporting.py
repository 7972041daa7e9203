from types import SimpleNamespace

import pytest

from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.summary import ListSummary
from promptsv.pipeline.plan import Plan
from promptsv.pipeline.reporting import Reporting


@pytest.fixture
def reporting(tmp_path):
    (tmp_path / "trials").mkdir()
    (tmp_path / "trials/bare.tsv").write_text("model\tutterance\na\tb\n")

    def reporting(*datasets):
        entry = {"path": str(tmp_path), "systems": ["si-alignment"]}
        settings = {"results": str(tmp_path), "datasets": dict.fromkeys(datasets, entry)}
        return Reporting(Plan(settings, [], lambda corpus: None, lambda dataset: None))

    return reporting


def test_another_dataset_does_not_change_what_a_report_is_told(reporting):
    own = {"dataset": "one"}
    assert reporting("one").config(own) == reporting("one", "two").config(own)


def test_a_run_ends_with_its_skipped_systems_and_only_the_reports_that_it_made(reporting, tmp_path):
    (tmp_path / "one/work/summaries").mkdir(parents=True)
    ListSummary("bare", 1, [], Costs(), []).save(tmp_path / "one/work/summaries/bare.json")
    jobs = [
        SimpleNamespace(name=rule, wildcards=SimpleNamespace(dataset=dataset))
        for rule, dataset in [("write_report", "one"), ("score", "two")]
    ]
    assert reporting("one", "two").closing_words(jobs).strip().splitlines() == [
        "si-alignment skipped bare, which has no prompts",
        "one: no scored list gives trial types, so there are no metrics",
        f"Report:    {tmp_path}/one/report.html",
    ]
