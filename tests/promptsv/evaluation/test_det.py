from dataclasses import replace

import pytest

from promptsv.evaluation.det import DetLine, DetSettings, supported_points, write_det_plots
from promptsv.evaluation.summary import Curve


def test_a_curve_ends_at_one_error_of_each_kind():
    all_tied = DetLine("", 0, Curve([0, 0, 1], [1, 1, 0], [50]), targets=20, nontargets=1000)
    (false_accept, miss), firm = supported_points(all_tied)
    assert (false_accept.min(), miss.min()) == pytest.approx((1 / 1000, 1 / 20))
    assert (false_accept[firm].min(), miss[firm].min()) == pytest.approx((10 / 1000, 10 / 20))
    assert false_accept + miss == pytest.approx(1)


def test_a_system_without_errors_has_no_curve():
    perfect = DetLine("", 0, Curve([0, 0, 1], [1, 0, 0], [0]), targets=20, nontargets=1000)
    assert supported_points(perfect)[0].size == 0


def test_plots_compare_systems_types_and_the_named_sets_that_ran(summary, tmp_path):
    systems = [summary.systems[0], replace(summary.systems[1], name=r"../$\frac$")]
    settings = DetSettings({"mine": ["good"], "absent": ["good", "lattice"]}, dpi=30)
    write_det_plots(tmp_path, [replace(summary, systems=systems)], settings)
    stems = {f"clean.{plot}.{kind}" for plot in ("systems", "mine") for kind in summary.types}
    stems |= {"clean.types.good", "clean.types...___frac_"}
    for extension, signature in [("pdf", b"%PDF"), ("png", b"\x89PNG")]:
        files = {path.stem: path.read_bytes()[:4] for path in tmp_path.glob(f"*.{extension}")}
        assert files == dict.fromkeys(stems, signature)
