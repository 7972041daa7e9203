import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread

from promptsv.evaluation.annotation import Segment
from promptsv.evaluation.bookkeeping import coverage_table, stage_table
from promptsv.evaluation.markup import TextTable
from promptsv.evaluation.metrics import Costs, eer
from promptsv.evaluation.plots import DetSettings, plan_plots
from promptsv.evaluation.report import Report, render_report
from promptsv.evaluation.scored import SystemScores
from promptsv.evaluation.spectrogram import spectrogram_jpeg
from promptsv.evaluation.summarise import summarise
from promptsv.evaluation.trial_view import TrialView

MARKUP = '"><em>{{ 1 }}</em>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], set(), ""
        self.feed(html)
        self.unfolded = html.partition("<details")[0]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def render(tmp_path):
    def render(summary):
        for plot in plan_plots(summary, DetSettings({})):
            (tmp_path / f"{plot.file_stem}.png").write_bytes(b"picture")
        table = TextTable(MARKUP, [MARKUP], [[MARKUP]])
        report = Report(
            dataset=MARKUP,
            synthetic=True,
            lists=[summary],
            det_folder=tmp_path,
            det_settings=DetSettings({}),
            alignments=[TrialView(MARKUP, 1, b"picture", [Segment(MARKUP, 0, 1, -1)])],
            coverage=[table],
            notes=[MARKUP],
            left_out=table,
            stages=table,
            config=MARKUP,
            versions={},
        )
        return Page(render_report(report))

    return render


def test_the_page_opens_with_a_verdict_one_plot_and_one_table(render, summary, trials, systems):
    unfolded = render(replace(summary, systems=summary.systems[::-1])).unfolded
    expected = eer(*(systems[1].score[trials.type == kind] for kind in (0, 2)))
    assert f"{expected:.2f}% against imposter-correct" in Page(unfolded).text
    assert "good is better than the next best, poor" in unfolded
    assert "This speech is synthetic" in unfolded
    assert (unfolded.count("<img"), unfolded.count("<table")) == (1, 1)


def test_login_leads_with_its_rates_and_its_caveat(render, summary, trials, systems):
    good, poor = summary.systems
    login = replace(good, name="login", caveat="There are too few peers.")
    text = Page(render(replace(summary, systems=[poor, login])).unfolded).text
    rejected = np.mean(systems[0].score[trials.type == 0] < 0.5)
    accepted = np.mean(systems[0].score[trials.type == 2] >= 0.5)
    assert f"login at its own threshold rejects {rejected:.2%}" in text
    assert f"{accepted:.2%} of imposter-correct" in text
    assert login.caveat in text


def test_users_text_stays_text_and_the_page_needs_no_other_file(render, summary):
    systems = [
        replace(system, name=MARKUP + system.name, caveat=MARKUP) for system in summary.systems
    ]
    page = render(replace(summary, name=MARKUP, systems=systems))
    assert MARKUP in page.text
    assert "<b>wrong</b>" in page.text
    assert not page.tags & {"em", "script", "link"}
    assert {link for link in page.links if not link.startswith("data:")} <= page.ids


def test_a_list_without_types_still_reports_its_rejections(render, trials, systems):
    text = render(summarise("list", replace(trials, type=None), systems, Costs())).text
    assert "scores but no error rates" in text
    assert "could not score: 24" in text


@pytest.mark.parametrize(("kind", "note"), [(0, "no non-target trials"), (2, "no target trials")])
def test_an_empty_class_is_said_to_be_empty(render, trials, systems, kind, note):
    one_class = replace(trials, type=np.full(len(trials), kind))
    assert note in render(summarise("list", one_class, systems, Costs())).text


def test_a_tone_is_darkest_at_its_frequency():
    tone = np.sin(2 * np.pi * 2000 * np.arange(16000) / 16000)
    picture = imread(io.BytesIO(spectrogram_jpeg(tone, 16000)), "jpeg")
    assert picture.mean(axis=(1, 2)).argmin() / len(picture) == pytest.approx(0.75, abs=0.02)


def test_stage_times_add_up_and_memory_is_the_largest_jobs():
    jobs = [{"step": "align", "seconds": n, "cpu_seconds": 1, "peak_megabytes": n} for n in (2, 5)]
    assert stage_table(jobs).rows[0] == ["align", "2", "7.0", "2.0", "5"]


def test_coverage_lists_the_models_that_miss_most_first():
    def model(*missing):
        covered = {"covered_phones": 5 - len(missing), "missing_phones": missing}
        return covered | {"voiced_seconds": 1, "decoded": [], "decoding": None}

    table = coverage_table("hmm", {"a": model("OY"), "b": model(), "c": model("OY", "ZH")})
    assert [row[:2] for row in table.rows] == [["c", "OY ZH"], ["a", "OY"]]


def test_the_first_plot_is_of_a_type_that_has_errors(render, trials):
    score = np.random.default_rng(0).normal(size=len(trials)) - 20 * (trials.type > 1)
    summary = summarise("list", trials, [SystemScores("one", score)], Costs())
    assert "Plot list.systems.target-wrong" in render(summary).unfolded
