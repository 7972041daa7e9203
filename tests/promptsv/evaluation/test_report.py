import io
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread

from promptsv.evaluation.annotation import Segment
from promptsv.evaluation.det import write_det_plots
from promptsv.evaluation.markup import TextTable
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.plots import DetSettings, plan_plots
from promptsv.evaluation.report.bookkeeping import coverage_table, stage_table
from promptsv.evaluation.report.page import render_report
from promptsv.evaluation.report.trial_view import spectrogram_jpeg
from tests.scored import scores, summary_of

MARKUP = '"><em>{{ 1 }}</em>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], set(), ""
        self.feed(html)
        self.text = " ".join(self.text.split())
        self.unfolded = html.partition("<details")[0]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        assert all(value.startswith("data:") for name, value in attributes if name == "src")
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def page_of(lists, settings, pictures, table):
    """Of a run, in which every text of the user's is `MARKUP`."""
    view = {"type": MARKUP, "line": 2, "utterance": MARKUP, "source": MARKUP}
    view |= {"seconds": 1, "picture": b"picture", "words": [(Segment(MARKUP, 0, 1), -1)]}
    run = {"folder": "results", "alignments": [view], "notes": [MARKUP], "paper_tables": [MARKUP]}
    run |= {"models": [table], "left_out": table, "stages": table}
    content = {"dataset": MARKUP, "config": MARKUP, "tables": {MARKUP: table}, "versions": {}}
    return render_report(lists, settings, pictures, synthetic=True, run=run, **content)


@pytest.fixture
def render(tmp_path):
    def render(*lists, **settings):
        for plot in (each for own in lists for each in plan_plots(own, DetSettings(**settings))):
            (tmp_path / f"{plot.stem}.png").write_bytes(b"picture")
        table = TextTable(MARKUP, [MARKUP], [[MARKUP]], labels=1)
        return Page(page_of(lists, DetSettings(**settings), tmp_path, table))

    return render


def test_the_page_opens_with_the_best_system_one_plot_and_one_table(
    render, summary, trials, systems
):
    unfolded = render(replace(summary, systems=summary.systems[::-1])).unfolded
    good, poor = (
        eer(*(each.score[trials.type == kind] for kind in (0, 2))) for each in systems.values()
    )
    assert (
        f"Against imposter-correct trials, good has the lowest EER, {good:.2f}%. "
        f"It beats the next, poor ({poor:.2f}%, p = 0.002). Equal error rate (EER) in percent"
    ) in Page(unfolded).text
    assert "This speech is synthetic" in unfolded
    assert (unfolded.count("<img"), unfolded.count("<table")) == (1, 1)


def test_the_lead_claims_no_more_than_the_list_shows(render, trials, systems, speakers, voice):
    def lead(known=speakers, **scored):
        return Page(render(summary_of(trials, known, **scored)).unfolded).text

    good, poor = systems.values()
    unknown = lead(known=None, poor=poor, good=good)
    assert re.search(r"good has the lowest EER, \S+ The next is poor with \S+ and the gap", unknown)
    assert "--speakers" in unknown
    assert "p =" not in unknown
    assert "twin has the same." in lead(good=good, twin=good)
    nearly = good.score + np.random.default_rng(0).normal(0, 0.2, len(trials))
    assert "cannot be told apart from" in lead(good=good, near=scores(nearly))
    assert "But voice ignores the prompt." in lead(poor=poor, voice=voice)


def test_each_list_has_its_own_best_system(render, summary):
    good, poor = summary.systems
    swapped = [replace(good, name="poor"), replace(poor, name="good")]
    text = Page(render(summary, replace(summary, name="noisy", systems=swapped)).unfolded).text
    assert "On clean, against imposter-correct trials, good has the lowest" in text
    assert "On noisy, against imposter-correct trials, poor has the lowest" in text


def test_the_rates_of_login_follow_and_a_caveat_stands_once(render, summary, trials, systems):
    good, poor = summary.systems
    login = replace(good, name="login", caveat="Too few speakers. Too few peers.")
    own = replace(summary, systems=[replace(poor, caveat="Too few speakers."), login])
    page = render(own, replace(own, name="noisy"))
    text = Page(page.unfolded).text
    rejected = np.mean(systems["good"].score[trials.type == 0] < 0.5)
    accepted = np.mean(systems["good"].score[trials.type == 2] >= 0.5)
    assert f"At its own threshold, login rejects {rejected:.2%}" in text
    assert f"{accepted:.2%} of imposter-correct" in text
    assert "poor, login: Too few speakers. login: Too few peers." in text
    assert page.text.count("Too few") == 2


def test_labels_stand_for_names_everywhere_but_in_paths_and_commands(render, summary):
    names = ["good", "poor", "clean", "target-correct", *summary.types]
    text = render(summary, labels={name: name.upper() for name in names}, all=True).text
    text = re.sub(r"det/\S+|promptsv explain \S+ clean", "", text)
    assert [name for name in names if name in text or name.upper() not in text] == []


def test_scores_near_one_differ_and_no_ratio_is_infinite(render, trials, systems, speakers):
    near_one = scores(1 + 1e-7 * systems["good"].score.astype(float))
    perfect = scores(1.0 * (trials.type == 0))
    summary = summary_of(trials, speakers, perfect=perfect, near_one=near_one)
    text = render(summary).text
    assert not re.search(r"inf\b|nan\b", text)
    assert len(set(re.findall(r"(?:0\.99999|1\.00000)\d+", text))) >= 12


@pytest.mark.browser
def test_on_paper_every_section_is_open_and_every_figure_whole(many_groups, tmp_path):
    if not (shutil.which("chromium") and shutil.which("pdftotext")):
        pytest.skip("needs Debian's chromium and poppler-utils")
    long = replace(many_groups.systems[0], name="a_long_name_" * 5)
    summary = replace(many_groups, systems=[long, many_groups.systems[1]])
    write_det_plots(tmp_path / "det", [summary], DetSettings(dpi=30))
    figures = [f"{1000 + number}.25" for number in range(30)]
    wide = TextTable("", ["group", *["imposter-correct"] * 30], [["f", *figures]], labels=1)
    html = page_of([summary], DetSettings(), tmp_path / "det", wide)
    (tmp_path / "report.html").write_text(html)
    command = ["chromium", "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--user-data-dir=profile", "--print-to-pdf=report.pdf", "report.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    printed = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    cells = re.findall(r'<td class="number[^>]*>([\d.,]+)<', html)
    assert set(figures) < set(cells)
    assert not Counter(cells) - Counter(printed.split())


def test_users_text_stays_text_and_the_page_needs_no_other_file(render, summary):
    systems = [
        replace(system, name=MARKUP + system.name, caveat=MARKUP) for system in summary.systems
    ]
    page = render(replace(summary, name=MARKUP, systems=systems))
    assert MARKUP in page.text
    assert "<b>wrong</b>" in page.text
    assert not page.tags & {"em", "script", "link"}
    assert {link for link in page.links if not link.startswith(("data:", "det/", "tables/"))} == {
        "#left-out",
        "metrics.tsv",
    }
    assert "#left-out" in page.ids


def test_a_list_without_types_still_reports_its_rejections(render, trials, systems):
    text = render(summary_of(replace(trials, type=None), **systems)).text
    assert "scores but no error rates" in text
    assert "could not score: 24" in text


@pytest.mark.parametrize(("kind", "note"), [(0, "no non-target trials"), (2, "no target trials")])
def test_an_empty_class_is_said_to_be_empty(render, trials, systems, kind, note):
    one_class = replace(trials, type=np.full(len(trials), kind))
    assert note in render(summary_of(one_class, **systems)).text


def test_a_tone_is_darkest_at_its_frequency():
    tone = np.sin(2 * np.pi * 2000 * np.arange(16000) / 16000)
    picture = imread(io.BytesIO(spectrogram_jpeg(tone)), "jpeg")
    assert picture.mean(axis=1).argmin() / len(picture) == pytest.approx(0.75, abs=0.02)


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
    summary = summary_of(trials, one=scores(score))
    assert "Plot list.systems.target-wrong" in render(summary).unfolded
