from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from scipy.special import ndtr

from promptsv.errors import PromptsvError
from promptsv.evaluation.det import curve_points, write_det_plots
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.plots import DetSettings, file_stem, plan_plots
from promptsv.evaluation.summary import Curve
from promptsv.evaluation.sweeps import write_sweep_plots


@pytest.fixture
def one_plot(summary):
    """A list with one plot, of the first system under these names."""

    def one_plot(*names):
        first = summary.systems[0]
        results = [first.result("imposter-correct")]
        systems = [replace(first, name=name, results=results) for name in names]
        return replace(summary, types=["imposter-correct"], systems=systems)

    return one_plot


@pytest.fixture
def draw(monkeypatch, tmp_path):
    """What the figure holds at the moment that it is saved."""

    def draw(summary, **settings):
        seen = {}

        def look(figure, *_, **__):
            (axes,) = figure.axes
            marks = [line for line in axes.lines if line.get_marker() != "None"]
            seen.update(
                page=figure.bbox.frozen(),
                axes=axes.bbox.frozen(),
                limits=100 * ndtr([axes.get_xlim(), axes.get_ylim()]),
                title=axes.get_title(),
                boxes=[each.get_window_extent() for each in (figure.legends[0], axes.title)],
                legend=[text.get_text() for text in figure.legends[0].texts],
                marks=[100 * ndtr(line.get_xydata()[0]) for line in marks],
            )

        monkeypatch.setattr(Figure, "savefig", look)
        write_det_plots(tmp_path, [summary], DetSettings(**settings), "data")
        return seen

    return draw


def test_tied_scores_make_a_bent_line_that_is_pale_where_errors_are_few():
    all_tied = Curve([0, 0, 1], [1, 1, 0], [50], [1])
    (false_accept, miss), firm = curve_points(all_tied, 20, 1000, firm_errors=10)
    assert (false_accept[firm].min(), miss[firm].min()) == pytest.approx((10 / 1000, 10 / 20))
    assert false_accept + miss == pytest.approx(1)
    assert len(miss) > 20
    assert curve_points(all_tied, 20, 1000, firm_errors=0)[1].all()


def test_axes_are_equal_and_the_marks_lie_at_their_rates(draw, one_plot, trials, systems):
    seen = draw(one_plot("good"))
    assert seen["axes"].width == pytest.approx(seen["axes"].height)
    assert seen["limits"][0] == pytest.approx(seen["limits"][1])
    targets, others = (systems[0].score[trials.type == kind] for kind in (0, 2))

    def rates(threshold):
        return 100 * np.mean(others >= threshold), 100 * np.mean(targets < threshold)

    cheapest = min(map(rates, targets), key=lambda point: 9.9 * point[0] + point[1])
    expected = [[eer(targets, others)] * 2, cheapest, rates(0.5)]
    np.testing.assert_allclose(seen["marks"], expected, rtol=1e-5)


@pytest.mark.parametrize(("count", "columns"), [(1, 1), (8, 1), (16, 1), (16, 2)])
def test_every_name_is_whole_and_on_the_page(draw, one_plot, count, columns):
    names = [f"system{index}" for index in range(count - 1)] + ["W" * 70]
    seen = draw(one_plot(*names), columns=columns, title="Wide " * 30)
    assert ["".join(text.split()).partition("(")[0] for text in seen["legend"]] == names
    for box in seen["boxes"]:
        assert seen["page"].count_contains(box.corners()) == 4


def test_title_labels_and_range_can_be_set(draw, one_plot):
    settings = {"title": "DET: {subject}", "labels": {"good": "Ours", "imposter-correct": "IC"}}
    seen = draw(one_plot("good"), **settings, min_percent=6.5, max_percent=30)
    assert seen["title"] == "DET: data, clean, IC"
    assert seen["legend"][0].startswith("Ours (EER")
    np.testing.assert_allclose(seen["limits"], [[6.5, 30]] * 2)
    assert len(seen["marks"]) == 1  # the others lie beyond the axes, and are not moved onto them
    with pytest.raises(PromptsvError, match="in that order"):
        DetSettings(min_percent=30, max_percent=5)


def test_plots_compare_systems_types_groups_and_the_named_sets_that_ran(summary):
    settings = DetSettings({"mine": ["good"], "absent": ["good", "lattice"]})
    stems = [plot.file_stem for plot in plan_plots(summary, settings)]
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


def test_a_sweep_shows_each_eer_and_its_interval_at_its_setting(summary, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        Figure,
        "savefig",
        lambda figure, *_, **__: drawn.extend(
            line.get_xydata().tolist() for line in figure.axes[0].lines
        ),
    )
    sweeps = {"tau": {"setting": "tau", "systems": {"good": 20, "poor": 2}}}
    write_sweep_plots(tmp_path, [summary], sweeps, DetSettings())
    good, poor = (system.result("imposter-correct").figures["eer"] for system in summary.systems)
    assert [[2, poor.value], [20, good.value]] in drawn
    assert [[20, good.low], [20, good.high]] in drawn
