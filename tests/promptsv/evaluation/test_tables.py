import csv

from promptsv.evaluation.tables import TextTable, as_latex, as_markdown, metrics_tsv

TABLE = TextTable("EER (%)", ["list", "system", "eer"], [["[a]_b", r"x|<y>&\z", "1.00 [0, 2]"]])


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
    assert r"| \[a\]\_b | x\|\<y\>\&\\z | 1.00 [0, 2] |" in as_markdown(TABLE)


def test_names_stay_text_in_latex():
    latex = as_latex(TABLE)
    assert r"\caption{EER (\%)}" in latex
    assert r"{[}a{]}\_b & x\textbar{}\textless{}y\textgreater{}\&\textbackslash{}z &" in latex
