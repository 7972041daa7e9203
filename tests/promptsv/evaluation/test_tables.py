import csv
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import batched

import pytest

from promptsv.evaluation.bootstrap import Estimate
from promptsv.evaluation.latex import as_latex
from promptsv.evaluation.markup import Cell, TextTable, as_markdown, score_format
from promptsv.evaluation.metrics import eer
from promptsv.evaluation.tables import figure_cell, metrics_tsv, result_tables, write_tables
from tests.scored import summary_of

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
    tables = result_tables([summary], {"m": "Male"}, False, wanted)
    assert "absent" not in tables
    table = tables["mine"]
    assert table.spans == [("", 1), ("poor", 2), ("good", 2)]
    assert table.header == ["group", *["imposter-correct", "TW"] * 2]
    assert [row[0] for row in table.rows] == ["f", "Male"]
    men = [
        [s.score[(trials.type == k) & (trials.group == 1)] for k in range(3)]
        for s in systems.values()
    ]
    assert table.rows[1][1:] == [
        Cell(f"{eer(men[system][0], men[system][kind]):.2f}", best=system == 0)
        for system in (1, 0)
        for kind in (2, 1)
    ]


def test_trials_are_counted_by_group_and_type(summary, tmp_path):
    write_tables(tmp_path, result_tables([summary], {}, False, {}), "data")
    assert "| f | 120 | 120 | 1,320 | 1,320 |" in (tmp_path / "trials.md").read_text()


def test_lists_with_different_groups_leave_no_cell_empty(summary, many_groups):
    table = result_tables([summary, many_groups], {}, False, {})["eer-by-group"]
    assert table.header == ["list", "group", "system", *summary.types]
    assert len(table.rows) == 2 * (2 + 14)
    assert all(float(cell.text) >= 0 for row in table.rows for cell in row[3:])


def test_a_table_has_no_blank_column_no_copy_and_claims_no_missing_interval(trials, voice):
    table = result_tables([summary_of(trials, voice=voice)], {}, False, {})["eer"]
    assert (table.caption, table.header[2:]) == ("EER in percent", ["imposter-correct"])


def test_numbers_are_not_rounded_into_others(summary):
    assert list(map(score_format([0.99999, 0.999991]).format, [0.99999, 1])) == [
        "0.999990",
        "1.00000",
    ]
    assert score_format([-3.14159, 2.5]).format(-3.14159) == "-3.142"
    assert figure_cell("eer", Estimate(0.004, 0, 0.02)) == Cell("0.004", "[0.00, 0.02]")
    assert figure_cell("eer", Estimate(2, 1, float("inf"))) == Cell("2.00")
    strict = replace(summary, systems=[replace(summary.systems[0], threshold=0.99999)])
    assert "\t0.99999\t" in metrics_tsv([strict])


@pytest.fixture
def typeset(tmp_path):
    """The text and the log of a two-column paper with these tables, and no package."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs Debian's texlive-latex-base and poppler-utils")

    def typeset(tables):
        write_tables(tmp_path, tables, "my 数据_%")
        inputs = "".join(rf"\input{{{name}}}\clearpage" for name in tables)
        preamble = r"\documentclass[twocolumn]{article}\begin{document}Text."
        (tmp_path / "paper.tex").write_text(preamble + inputs + r"\end{document}")
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert (tmp_path / "paper.aux").read_text().count(r"\newlabel{tab:") == len(tables)
        text = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], text=True)
        return text, (tmp_path / "paper.log").read_text(errors="replace")

    return typeset


def test_every_latex_table_compiles_without_a_package_and_fits(summary, many_groups, typeset):
    names = [f"system-{number}" for number in range(10)]
    systems = [replace(many_groups.systems[0], name=name) for name in names]
    lists = [
        summary,
        replace(summary, name="[a]_b <5 & 100% #$"),
        replace(many_groups, systems=systems),
    ]
    wanted = {"mine": PAPER, "wide": {"systems": names}}
    text, log = typeset(result_tables(lists, {}, False, wanted))
    assert "Overfull" not in log
    assert "too large" not in log
    assert "(continued)" in text


def test_names_in_any_script_compile(typeset):
    letters = [chr(code) for code in (*range(0xA1, 0x500), *range(0x2010, 0x2030), 0x1F600)]
    names = ["女性", "Việt", "한국", *map(" ".join, batched(letters, 10))]
    text, _ = typeset({"names": TextTable("声纹", ["group"], [[name] for name in names], labels=1)})
    assert {"nv xing", "Viet", "han gug"} <= set(text.splitlines())
    assert "女性" in as_latex(TextTable("女性", ["group"], [["f"]], labels=1), "for other engines")


def test_the_jobs_that_lead_to_the_metrics_load_no_large_library():
    script = "import sys, promptsv.steps.evaluation, promptsv.steps.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"matplotlib", "scipy", "pandas", "pyarrow", "numba"} & set(loaded)
