from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.transforms import Bbox
from scipy.special import ndtr, ndtri

from promptsv.errors import PromptsvError
from promptsv.evaluation.det import curve_points, write_det_plots
from promptsv.evaluation.markup import file_stem
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.plots import DetSettings, plan_plots
from tests.scored import scores, summary_of


@pytest.fixture
def one_plot(summary):
    """A list with one plot, of the first system under these names."""

    def one_plot(*names):
        first = summary.systems[0]
        results = [first.shown()["imposter-correct"]]
        systems = [replace(first, name=name, results=results) for name in names]
        return replace(summary, types=["imposter-correct"], systems=systems)

    return one_plot


class Drawn:
    """What a figure holds when it is saved. Places are shares of the axes' side."""

    def __init__(self, figure, page):
        def shares(artist, points):
            return (artist.get_transform() - figure.transFigure).transform(points)

        self.page = page.transformed(figure.dpi_scale_trans)
        self.boxes = [text.get_window_extent() for text in figure.texts]
        self.texts = [(t.get_text(), *shares(t, t.get_position())) for t in figure.texts]
        self.title = " ".join(text for text, _, y in self.texts[::-1] if y > 1.06)
        self.x_ticks = {text: x for text, x, y in self.texts if -0.03 < y < 0}
        self.y_ticks = {text: y for text, x, y in self.texts if -0.03 < x < 0 < y}
        lines = [own for own in figure.artists if own.zorder > 1]
        self.samples = [line for line in lines if line.get_markevery()]
        self.lines = [(o, shares(o, o.get_xydata())) for o in lines if o not in self.samples]
        self.marks = [xy[0] for _, xy in self.lines if len(xy) == 1 and xy[0, 1] <= 1]

    def percent(self, shares):
        """By the ticks at both ends of the horizontal axis."""
        ends = sorted(map(float, self.x_ticks))
        return 100 * ndtr(np.interp(shares, [0, 1], ndtri([ends[0] / 100, ends[-1] / 100])))


@pytest.fixture
def draw(monkeypatch, tmp_path):
    """The last plot of a list."""

    def draw(summary, **settings):
        drawn = []

        def look(figure, path, bbox_inches, **_):
            if path.endswith(".png"):
                drawn.append(Drawn(figure, bbox_inches))

        monkeypatch.setattr(Figure, "savefig", look)
        write_det_plots(tmp_path, [summary], DetSettings(**settings), "data")
        return drawn[-1]

    return draw


def test_tied_scores_make_a_bent_line():
    false_accept, miss = curve_points([[1, 1, 0], [0, 0, 1]])
    assert false_accept + miss == pytest.approx(1)
    assert len(miss) > 20


def test_a_curve_is_firm_from_so_many_errors_of_each_kind(draw, one_plot):
    seen = draw(one_plot("good"), pale_errors=10)
    pale, firm = (line for line, points in seen.lines if len(points) > 1)
    assert (pale.get_alpha(), firm.get_alpha()) == (0.4, None)
    start = firm.figure.transFigure.inverted().transform(firm.get_clip_box().min)
    assert np.ceil(seen.percent(start) / 100 * [2640, 240]).tolist() == [10, 10]


def test_axes_are_equal_and_the_marks_lie_at_their_rates(draw, one_plot, trials, systems):
    seen = draw(one_plot("good"))
    assert seen.y_ticks == pytest.approx(seen.x_ticks, abs=0.02)
    assert seen.percent([*seen.x_ticks.values()]) == pytest.approx([*map(float, seen.x_ticks)])
    targets, others = (systems["good"].score[trials.type == kind] for kind in (0, 2))

    def rates(threshold):
        return 100 * np.mean(others >= threshold), 100 * np.mean(targets < threshold)

    cheapest = min(map(rates, targets), key=lambda point: 9.9 * point[0] + point[1])
    expected = [[eer(targets, others)] * 2, cheapest, rates(0.5)]
    np.testing.assert_allclose(seen.percent(seen.marks), expected, rtol=1e-5)


@pytest.mark.parametrize(("count", "columns"), [(1, 1), (8, 1), (16, 1), (16, 2)])
def test_every_name_is_whole_and_on_the_page_and_overprints_none(draw, one_plot, count, columns):
    names = [f"system{index}" for index in range(count - 1)] + ["W" * 70]
    seen = draw(one_plot(*names), columns=columns, title="Wide " * 30)
    written = "".join(text for text, _, _ in seen.texts).replace(" ", "")
    assert all(f"{name}(" in written for name in names)
    assert written.count("Wide") == 30
    for box in seen.boxes:
        assert seen.page.count_contains(box.corners()) == 4
        assert box.count_overlaps(seen.boxes) == 1


def test_title_labels_and_range_can_be_set(draw, one_plot):
    settings = {"title": "DET: {subject}", "labels": {"good": "Ours", "imposter-correct": "IC"}}
    seen = draw(one_plot("good"), **settings, min_percent=6.5, max_percent=30)
    assert seen.title == "DET: data, clean, IC"
    assert any(text.startswith("Ours (EER") for text, _, _ in seen.texts)
    assert (seen.x_ticks["6.5"], seen.x_ticks["30"]) == pytest.approx((0, 1))
    assert len(seen.marks) == 1  # the others lie beyond the axes, and are not moved onto them
    with pytest.raises(PromptsvError, match="in that order"):
        DetSettings(min_percent=30, max_percent=5)


def test_ten_systems_have_ten_colours_and_a_legend_of_a_fifth_of_the_height(draw, one_plot):
    seen = draw(one_plot(*(f"si-alignment-{index}" for index in range(10))), title="")
    assert len({sample.get_color() for sample in seen.samples}) == 10
    legend = Bbox.union([b for b, t in zip(seen.boxes, seen.texts, strict=True) if "si-" in t[0]])
    assert legend.height < 0.2 * seen.page.height


@pytest.mark.parametrize(("highest", "is_inside"), [(60, True), (12, False)])
def test_the_legend_leaves_the_axes_where_it_would_hide_a_curve(draw, one_plot, highest, is_inside):
    seen = draw(one_plot("good"), max_percent=highest)
    assert [y > 0 for text, _, y in seen.texts if text.startswith("good")] == [is_inside]


def test_a_system_without_errors_is_said_to_have_none(draw, trials):
    seen = draw(summary_of(trials, perfect=scores(1.0 * (trials.type == 0))))
    assert ["perfect", "(no", "errors)"] in [text.split() for text, _, _ in seen.texts]
    assert seen.lines == []


def test_by_default_only_types_with_errors_get_a_plot_and_no_line_is_a_copy(trials, systems, voice):
    def planned(scored, **settings):
        plots = plan_plots(summary_of(trials, name="a", **scored), DetSettings(**settings))
        return {plot.stem: [name for name, _, _ in plot.lines] for plot in plots}

    assert planned({"good": systems["good"], "voice": voice}) == {
        "a.systems.target-wrong": ["good"],
        "a.systems.imposter-correct": ["good", "voice"],
        "a.systems.imposter-wrong": ["good"],
    }
    assert list(planned({"voice": voice})) == ["a.systems.imposter-correct"]
    assert "a.systems.imposter-wrong" in planned({"voice": voice}, all=True)
    easy = {"good": scores(systems["good"].score - 50 * (trials.type % 2))}
    assert list(planned(easy)) == ["a.systems.imposter-correct"]
    assert "a.mine.target-wrong" in planned(easy, comparisons={"mine": ["good"]})


def test_each_of_many_groups_is_plotted(many_groups):
    plots = {plot.stem: plot for plot in plan_plots(many_groups, DetSettings(all=True))}
    assert len(plots["many.groups.good.imposter-correct"].lines) == 14
    assert sum(stem.startswith("many.systems.target-wrong.") for stem in plots) == 14


def test_all_plots_compare_systems_types_groups_and_the_named_sets_that_ran(summary):
    settings = DetSettings({"mine": ["good"], "absent": ["good", "lattice"]}, all=True)
    stems = [plot.stem for plot in plan_plots(summary, settings)]
    assert sorted(stems) == sorted(
        [
            f"clean.{plot}.{kind}{group}"
            for plot in ("systems", "mine")
            for kind in summary.types
            for group in ("", ".f", ".m")
        ]
        + ["clean.types.good", "clean.types.poor", "clean.groups.good.imposter-correct"]
    )


def test_lists_with_like_names_get_their_own_files_of_a_columns_width(one_plot, tmp_path):
    lists = [replace(one_plot(r"../$\frac$"), name=name) for name in ("snr<5", "snr>5")]
    write_det_plots(tmp_path, lists, DetSettings(dpi=100))
    assert [path.read_bytes()[:4] for path in tmp_path.glob("*.pdf")] == [b"%PDF"] * 2
    assert imread(tmp_path / "snr@3C5.systems.imposter-correct.png").shape[1] == 315
    assert file_stem("snr@3C5") != file_stem("snr<5")


def test_a_sweep_shows_each_eer_with_a_bar_of_its_own(draw, summary):
    seen = draw(summary, sweeps={"tau": {"setting": "tau", "systems": {"good": 20, "poor": 2}}})
    assert seen.x_ticks == pytest.approx({"2": 0.25, "20": 0.75})
    drawn = [points * [1, max(map(float, seen.y_ticks))] for _, points in seen.lines]
    good, poor = (system.shown()["imposter-correct"].figures["eer"] for system in summary.systems)
    for line in [[0.25, poor.value], [0.75, good.value]], [[0.75, good.low], [0.75, good.high]]:
        assert any(np.allclose(line, points) for points in drawn)
    bars = [start for (start, _), (end, _) in drawn if start == end]
    assert len(set(bars)) == len(bars) == 6
