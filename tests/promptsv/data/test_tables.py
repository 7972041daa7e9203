import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptsv.data import tables
from promptsv.data.tables import read_table
from promptsv.errors import InputError


def read(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(path, ["id", "text"], ["gender"], {"name": "id"}).rows())


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("id\ttext\n007\tNA\né\ta, b\n", [2, 3]),
        ('\ufeffID,Text\r\n007,NA\r\né,"a, b"', [2, 3]),
        ("My id and text table;\n\nid;text\n;\n007;NA\n\n  \né;a, b\n;\n", [5, 8]),
        ('name, text\r007, NA\ré, "a, b"\r', [2, 3]),
        ('id   text\n 007 \t NA \né    "a, b"\n', [2, 3]),
        ('"text","notes","id"\n"NA","x\ny","007"\n"a, b","","é",,\n', [2, 4]),
        ("id\ttext\tnotes\n007\tNA\né\ta, b\tx\n", [2, 3]),
    ],
)
def test_every_way_of_saving_gives_the_same_cells_and_true_lines(tmp_path, content, lines):
    rows = [{"id": "007", "text": "NA"}, {"id": "é", "text": "a, b"}]
    assert read(tmp_path, content) == list(zip(lines, rows, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "no header row names the columns id, text"),
        ("id,text\n\n", "no rows"),
        ("id,text,text\n1,2,3\n", "line 1: two columns are named 'text'"),
        ("id,text,gendr\n1,2,3\n", "line 1: column 'gendr' looks mistyped"),
        ("id,text\n1,a\n\n2,b,c\n", "line 4: the row has more than 2 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark"),
        ('id,text\n1,a\n"2,b\n3,c\n', "line 3: a quotation mark"),
        ('id,text,gender\n1,"a\n2,"b\n', "line 2: a quotation mark"),
        pytest.param(
            f'id,text\n1,"{200_000 * "a"}"\n2', "line 2: the row cannot be read", id="long"
        ),
        ("id,text\n1,é\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "texts",
    [
        ['"Come in, he said', '"Not yet, she said', "The last"],
        ['"Come in', 'and sit down"', "The last"],
        ['"Come in," he said', 'a 5" nail', '"'],
    ],
)
def test_a_quotation_mark_that_quotes_no_cell_is_text_between_tabs(tmp_path, texts):
    rows = read(tmp_path, "id\ttext\n" + "".join(f"a\t{text}\n" for text in texts))
    assert [(line, row["text"]) for line, row in rows] == list(enumerate(texts, 2))


def test_a_heading_wins_over_its_alias(tmp_path):
    assert read(tmp_path, "name,id,text\nAnn,7,a\n") == [(2, {"id": "7", "text": "a"})]


def test_lines_are_counted_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_LENGTH", 10)
    rows = read(tmp_path, "id,text\n" + "".join(f"{line},x\n\n" for line in range(2, 60, 2)))
    assert [(line, row["id"]) for line, row in rows] == [(n, str(n)) for n in range(2, 60, 2)]


def test_a_cell_of_several_lines_may_span_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_LENGTH", 3)
    rows = read(tmp_path, 'id,text\n1,"a\nb\nc"\n2,d\n')
    assert [(line, row["text"]) for line, row in rows] == [(2, "a\nb\nc"), (5, "d")]


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 lines"):
        read(tmp_path, "id,text\n" + "1,a\n" * 3)


cell = st.text("a0é,;\t\"'\\", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from("\t,;"))
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    assert [(row["id"], row["text"]) for _, row in read_table(path, ["id", "text"]).rows()] == rows


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text('a ,;\t"\r\n\0', max_size=30), st.sampled_from("\t,; "))
def test_any_text_gives_rows_at_their_lines_or_a_problem(tmp_path_factory, text, separator):
    content = f"id{separator}text\n{text}\nlast{separator}row"
    try:
        line, row = read(tmp_path_factory.getbasetemp(), content)[-1]
    except InputError as error:
        assert all(problem.line for problem in error.problems)
    else:
        assert (line, row) == (len(content.splitlines()), {"id": "last", "text": "row"})
