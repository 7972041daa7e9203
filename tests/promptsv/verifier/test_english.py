"""The verifier that comes with the package."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from promptsv import PromptsvError, Verifier
from promptsv.audio.clip import Clip
from promptsv.audio.reading import read_audio
from promptsv.lexicon.text import DIGIT_NAMES
from promptsv.verifier import ENGLISH, folder
from promptsv.verifier.everyday_words import EVERYDAY_WORDS
from promptsv.verifier.records import Records
from promptsv.verifier.stores import open_store
from promptsv.verifier.voiceprints import Claim
from tests.onnx_model import write_onnx


def test_it_is_small():
    assert sum(path.stat().st_size for path in ENGLISH.rglob("*")) <= 10_000_000


def test_the_command_draws_words_or_digits_without_any_download():
    def drawn(*options):
        command = [Path(sys.executable).with_name("promptsv"), "prompt", "--verifier", "english"]
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        return subprocess.check_output([*command, *options], text=True, env=offline).split()

    assert {*drawn()} < {*EVERYDAY_WORDS}
    assert {*drawn("--kind", "digits")} < {*DIGIT_NAMES}


def test_offline_or_with_another_model_the_error_names_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("PROMPTSV_DOWNLOADS", str(tmp_path))
    for model in (None, write_onnx(tmp_path / "other.onnx")):
        with pytest.raises(PromptsvError, match="3dspeaker_speech_campplus"):
            Verifier.english(tmp_path / "voices", embedding_model=model)


def test_a_downloaded_file_is_checked_by_its_response_too(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "fetch_campplus", lambda: write_onnx(tmp_path / "faulty.onnx"))
    with pytest.raises(PromptsvError, match=r"does not give the output of CAM\+\+"):
        Verifier.english(tmp_path / "voices")


def corpus(name):
    if not (path := Path(os.environ.get("PROMPTSV_CORPORA", ""), name)).is_dir():
        pytest.skip(f"set PROMPTSV_CORPORA to a folder that holds {name} (docs/corpora.md)")
    return path


@pytest.fixture(scope="module")
def readers():
    """For sixteen readers, two chapters or more of recordings with their texts."""
    chapters = defaultdict(list)
    for path in sorted(corpus("librispeech/test-clean").glob("*/*/*.txt")):
        lines = (line.split(" ", 1) for line in path.read_text().splitlines())
        own = [(next(path.parent.glob(f"{id_}.*")), text) for id_, text in lines]
        if len(own := [pair for pair in own if 6 <= len(pair[1].split()) <= 16]) > 1:
            chapters[path.parents[1].name].append(own)
    return dict([(name, own) for name, own in chapters.items() if len(own) > 1][:16])


@pytest.fixture(scope="module")
def stores(readers, campplus, tmp_path_factory):
    """Ten readers' voiceprints, by format. Release 0.2.0 made its own from the same recordings."""
    with Verifier.english(new := tmp_path_factory.mktemp("new"), embedding_model=campplus) as own:
        for name in list(readers)[:10]:
            own.enroll(name, [path for path, _ in readers[name][0][:3]])
    return {3: new, 2: Path(__file__).with_name("english-2")}


@pytest.mark.real_speech
@pytest.mark.parametrize("format_", [2, 3])
def test_readers_log_in_on_another_day_and_strangers_do_not(readers, stores, campplus, format_):
    enrolled, strangers = list(readers)[:10], list(readers)[10:]
    with Verifier.english(stores[format_], embedding_model=campplus) as verifier:
        right = [verifier.verify(name, *own) for name in enrolled for own in readers[name][1][:2]]
        others = [verifier.verify(n, *readers[s][0][0]) for n in enrolled for s in strangers]
        replays = [verifier.verify(n, readers[n][0][0][0], verifier.prompt()) for n in enrolled]
    assert (len(right), len(others), min(verdict.peers for verdict in right)) == (20, 60, 9)
    assert np.mean(list(map(bool, right))) >= 0.8
    assert not any(others)
    assert not any(replays)


@pytest.mark.real_speech
def test_a_voiceprint_of_format_2_is_converted_to_the_same_voice(stores, campplus):
    models = folder.Models(ENGLISH, campplus)
    for name in Records(open_store(stores[2])).names():
        old, new = (Claim(Records(open_store(stores[n])), models, name).enrolled for n in (2, 3))
        assert min(old[band].vector[:-1] @ new[band].vector[:-1] for band in new) > 0.85


@pytest.mark.real_speech
def test_answers_that_format_2_added_stay_and_more_join_them(readers, stores, campplus, tmp_path):
    store = shutil.copytree(stores[2], tmp_path / "store")
    (record,) = store.glob("adaptations/*")
    with Verifier.english(store, embedding_model=campplus) as verifier:
        added = verifier.verify(record.stem, *readers[record.stem][0][0], adapt=True)
        assert json.loads(record.read_bytes())["answers"]["wide"]["count"] == 2
        record.unlink()
        assert added.voice > verifier.verify(record.stem, *readers[record.stem][0][0]).voice


@pytest.mark.real_speech
def test_every_word_of_a_list_counts_and_one_person_is_safe_alone(campplus, tmp_path):
    clips, rng = defaultdict(list), random.Random(0)
    for path in sorted(corpus("speech-commands").glob("*/*.*")):
        clips[path.stem.split("_")[0]].append(path)

    def said(paths):
        audio = np.concatenate([read_audio(Clip(str(path)), 16_000) for path in paths]), 16_000
        return audio, [path.parent.name for path in paths]

    people = [[said(rng.sample(own, 5)) for _ in range(3)] for own in list(clips.values())[:20]]
    right, wrong, imposters = [], [], []
    with Verifier.english(tmp_path / "voices", embedding_model=campplus) as verifier:
        for (*enrolled, (audio, words)), (*_, (other, its)) in pairwise(people):
            verifier.enroll("ann", [audio for audio, _ in enrolled], replace=True)
            right.append(verifier.verify("ann", audio, " ".join(words)).accepted)
            imposters.append(verifier.verify("ann", other, " ".join(its)).accepted)
            changed = [*words[:2], rng.choice(EVERYDAY_WORDS), *words[3:]]
            wrong.append(verifier.verify("ann", audio, " ".join(changed)).accepted)
    assert np.mean(right) > 0.8
    assert np.mean(wrong) < 0.25
    assert not any(imposters)
