from praatio import textgrid

from promptsv.evaluation.annotation import Segment, fewest_units, write_annotation


def test_phones_are_cut_into_the_fewest_units_and_none_spans_a_silence():
    units = {
        ("AY",): "i",
        ("S", "K"): "sk",
        ("AY", "S"): "ice",
        ("K",): "k",
        ("AY", "S", "K"): "all",
    }
    starts = [0, 1, 2, 3, 4, 6, 7]
    labels = ["AY", "S", "K", "AY", "S", "K", "S"]
    phones = [Segment(label, start, start + 1) for label, start in zip(labels, starts, strict=True)]
    assert fewest_units(phones, units) == [
        Segment("all", 0, 3),
        Segment("ice", 3, 5),
        Segment("k", 6, 7),
    ]


def test_any_id_and_word_make_a_textgrid_in_the_folder(tmp_path):
    words = [Segment('say "你"', 0.1, 0.5), Segment("b", 0.5, 0.7)]
    write_annotation(tmp_path, "../a", 100, words=words, phones=[])
    grid = textgrid.openTextgrid(tmp_path / "..@2Fa.TextGrid", includeEmptyIntervals=True)
    assert [tuple(entry) for entry in grid.getTier("words").entries] == [
        (0, 0.1, ""),
        (0.1, 0.5, 'say "你"'),
        (0.5, 0.7, "b"),
        (0.7, 1, ""),
    ]
