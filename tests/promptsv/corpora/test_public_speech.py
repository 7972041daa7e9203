"""The protocols on speechocean762, LibriSpeech and the Arabic digits."""

import hashlib
import itertools
import os
from collections import Counter
from pathlib import Path

import pytest
import soundfile

from harness.files import entries, take, trial_rows, write_audio, write_files
from promptsv.corpora import benchmark, import_corpus, librispeech
from promptsv.data.check import check_dataset
from promptsv.errors import InputError
from promptsv.lexicon.text import DIGIT_NAMES


def test_arabic_digits_in_the_publishers_layout(tmp_path):
    one = tmp_path / "one.wav"
    files = {
        f"repository-master/dataset/{word}/{speaker:08}_NO_{n:02}.wav": write_audio(
            one, take(0.1)
        ).read_bytes()
        for word in (*DIGIT_NAMES, "open")
        for speaker in (1, 2)
        for n in range(1, 11)
    }
    source, out = write_files(tmp_path / "source", files), tmp_path / "out"
    import_corpus("arabic-digits", source, out, {"task": "passphrases"})
    assert entries(out / "enrollments")["02_p3"] == "02-p3t0 02-p3t1 02-p3t2"
    types = Counter(row[3] for row in trial_rows(out / "trials/mismatch.tsv"))
    assert types == {"target-correct": 4 * 7, "target-wrong": 4 * 3 * 7}
    assert check_dataset(out) == []

    (source / "repository-master/dataset/six/00000002_NO_04.wav").unlink()
    with pytest.raises(InputError, match="take 4 of 'six' by speaker 02 is absent"):
        import_corpus("arabic-digits", source, out, {})


def test_speechocean762_evaluates_only_the_protocols_speakers(tmp_path):
    root = tmp_path / "speechocean762"
    words = ("BLUE", "GREEN", "PINK", "GREY")
    for split, speakers in {"train": ["0001"], "test": ["0003", "0024", "0049"]}.items():
        said = {f"0{s}000{n}": (s, word) for s in speakers for n, word in enumerate(words)}
        for name, (speaker, _) in said.items():
            write_audio(root / f"WAVE/SPEAKER{speaker}/{name}.WAV")
        lists = {
            "text": "".join(f"{name}\t{word} SKY\n" for name, (_, word) in said.items()),
            "utt2spk": "".join(f"{name} {speaker}\n" for name, (speaker, _) in said.items()),
            "spk2gender": "".join(f"{speaker}\tf\n" for speaker in speakers),
            "spk2age": "".join(f"{speaker}\t9\n" for speaker in speakers),
        }
        write_files(root / split, lists)
    write_files(root, {"resource/lexicon.txt": "".join(f"{w}\tAA1\n" for w in (*words, "SKY"))})
    import_corpus("speechocean762", tmp_path, tmp_path / "out", {})
    assert list(entries(tmp_path / "out/enrollments")) == ["0003_0", "0003_1", "0024_0", "0024_1"]
    rows = trial_rows(tmp_path / "out/trials/clean.tsv")
    assert rows[0] == ("0003_0", "0003-000030001", "GREEN SKY", "target-correct", "f-child")
    assert len(rows) == 4 * 4 * 3


def test_librispeech_tests_on_other_chapters_than_it_enrolls(tmp_path):
    readers = {"train-clean-5": [19], "test-clean": [61, 908]}
    for part, own in readers.items():
        root = tmp_path / "downloads" / part / "LibriSpeech"
        write_files(root, {"SPEAKERS.TXT": ";ID|SEX\n19 | F |\n61 | M |\n908 | M | a|b\n"})
        for reader, chapter in itertools.product(own, (1, 2)):
            folder, name = root / f"{part}/{reader}/{chapter}", f"{reader}-{reader}{chapter}"
            seconds = [6, 6, 6, 2] if chapter == 1 else [2]
            for number, length in enumerate(seconds):
                write_audio(folder / f"{name}-{number}.flac", take(length), format="FLAC")
            texts = (f"{name}-{n} {DIGIT_NAMES[chapter]} NINE\n" for n in range(len(seconds)))
            write_files(folder, {f"{name}.trans.txt": "".join(texts)})
    out = tmp_path / "out"
    import_corpus("librispeech", tmp_path / "downloads", out, {"background_recordings": 2})
    assert list(entries(out / "background/text")) == ["19-191-0", "19-191-1"]
    assert entries(out / "enrollments")["L61_611"] == "61-611-0 61-611-1 61-611-2"
    rows = [row[1:4] for row in trial_rows(out / "trials/telephone.tsv") if row[0] == "L61_611"]
    assert rows[:2] == [
        ("61-612-0-t", "two NINE", "target-correct"),
        ("61-612-0-t", "one NINE", "target-wrong"),
    ]
    assert {row[0] for row in rows[2:]} == {"908-9081-3-t", "908-9082-0-t"}


@pytest.mark.real_speech
@pytest.mark.skipif("PROMPTSV_CORPORA" not in os.environ, reason="PROMPTSV_CORPORA is not set")
@pytest.mark.parametrize(
    ("corpus", "options", "digest"),
    [
        ("arabic-digits", {"task": "digits"}, "6fe187b0f40f20c3"),
        ("arabic-digits", {"task": "passphrases"}, "4b7dce18de185052"),
        ("speechocean762", {}, "e96c3622da934984"),
        ("librispeech", {}, "eae9cd6aaaff957a"),
    ],
)
def test_the_trials_are_those_of_the_reported_results(
    tmp_path, monkeypatch, corpus, options, digest
):
    """The digests are of the lists that an independent script built from the same corpora."""
    monkeypatch.setattr(benchmark, "_store", lambda *_: None)
    monkeypatch.setattr(librispeech, "duration", lambda clip: soundfile.info(clip.path).duration)
    import_corpus(corpus, Path(os.environ["PROMPTSV_CORPORA"]) / corpus, tmp_path, options)
    files = [tmp_path / "enrollments", *sorted(tmp_path.glob("trials/*"))]
    assert hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16] == digest
