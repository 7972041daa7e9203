import csv
import shutil
import subprocess
from dataclasses import replace

import pytest

from promptsv.evaluation.markup import Cell, TextTable, as_latex, as_markdown
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.tables import metrics_tsv, paper_tables, write_tables

TABLE = TextTable(
    "EER (%)", ["list", "system", "eer"], [["[a]_b", r"x|<y>&\z", Cell("1.00", "[0, 2]", True)]]
)
PAPER = {"systems": ["poor", "good"], "types": ["imposter-correct", "target-wrong"]}


def test_metrics_have_a_row_for_each_system_group_and_nontarget_type(summary):
    rows = list(csv.DictReader(metrics_tsv([summary], synthetic=True).splitlines(), delimiter="\t"))
    assert list(rows[0])[:8] == [
        "system",
        "list",
        "group",
        "type",
        "eer",
        "min_dcf",
        "targets",
        "nontargets",
    ]
    assert len({(row["system"], row["group"], row["type"]) for row in rows}) == len(rows) == 18
    assert (rows[0]["threshold"], rows[-1]["threshold"]) == ("0.5000", "NA")
    assert {row["note"] for row in rows} == {"synthetic"}


def test_names_stay_text_in_markdown():
    assert r"| \[a\]\_b | x\|\<y\>\&\\z | **1.00** [0, 2] |" in as_markdown(TABLE)


def test_names_stay_text_in_latex():
    latex = as_latex(TABLE, "mine")
    assert r"\label{tab:mine}" in latex
    assert r"\textbf{1.00}" in latex
    assert r"\caption{EER (\%)}" in latex
    assert r"{[}a{]}\_b & x\textbar{}\textless{}y\textgreater{}\&\textbackslash{}z &" in latex


@pytest.mark.parametrize(
    ("name", "written"), [("=1+1", "'=1+1"), ("-5dB", "'-5dB"), ("@a", "'@a"), ("-5", "-5")]
)
def test_a_spreadsheet_runs_no_name_and_the_caveat_is_beside_the_rates(summary, name, written):
    system = replace(summary.systems[0], threshold=-1.0, caveat="Too few.")
    lines = metrics_tsv([replace(summary, name=name, systems=[system])]).splitlines()
    row = next(csv.DictReader(lines, delimiter="\t"))
    assert (row["list"], row["threshold"], row["caveat"]) == (written, "-1.0000", "Too few.")


def test_a_papers_table_has_groups_down_and_systems_and_types_across(summary, trials, systems):
    wanted = {"mine": PAPER | {"labels": {"target-wrong": "TW"}}, "absent": {"systems": ["x"]}}
    (table,) = paper_tables([summary], False, wanted, {"m": "Male"}).values()
    assert table.spans == [("", 1), ("poor", 2), ("good", 2)]
    assert table.header == ["group", *["imposter-correct", "TW"] * 2]
    assert [row[0] for row in table.rows] == ["f", "Male"]
    men = [[s.score[(trials.type == k) & (trials.group == 1)] for k in range(3)] for s in systems]
    assert table.rows[1][1:] == [
        Cell(f"{eer(men[system][0], men[system][kind]):.2f}", best=system == 0)
        for system in (1, 0)
        for kind in (2, 1)
    ]


def test_trials_are_counted_by_group_and_type(summary, tmp_path):
    write_tables(tmp_path, [summary])
    assert "| f | 120 | 120 | 1,320 | 1,320 |" in (tmp_path / "trials.md").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_latex_table_compiles_without_a_package_and_fits(summary, tmp_path):
    odd = replace(summary, name="[a]_b <5 & 100% #$")
    write_tables(tmp_path, [summary, odd], wanted={"mine": PAPER}, prefix="my data_%")
    tables = "".join(path.read_text() for path in tmp_path.glob("*.tex"))
    preamble = r"\documentclass[twocolumn]{article}\begin{document}Text."
    (tmp_path / "paper.tex").write_text(preamble + tables + r"\end{document}")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "Overfull" not in (tmp_path / "paper.log").read_text()
    assert (tmp_path / "paper.aux").read_text().count(r"\newlabel{tab:") == 6
