import csv

from promptsv.commands.evaluate import evaluate


def test_files_of_the_same_name_are_compared_in_one_table_and_plot(tmp_path, capsys):
    (tmp_path / "key.txt").write_text("a x target\na y nontarget\nb x nontarget\nb y target\n")
    for system, scores in [("good", "3\n0\n1\n2\n"), ("tied", "1\n1\n1\n1\n")]:
        (tmp_path / system).mkdir()
        (tmp_path / system / "scores").write_text(scores)
    out = tmp_path / "out"

    evaluate(tmp_path / "key.txt", [tmp_path / "good/scores", tmp_path / "tied/scores"], out)

    printed = capsys.readouterr().out
    rows = csv.DictReader(printed.splitlines(), delimiter="\t")
    eers = {row["system"]: float(row["eer"]) for row in rows}
    assert eers == {"good/scores": 0, "tied/scores": 50}
    assert (out / "metrics.tsv").read_text() == printed
    assert [path.name for path in out.glob("det/*.pdf")] == ["key.systems.nontarget.pdf"]
