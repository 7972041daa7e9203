import numpy as np
import pytest

from harness.running import TINY_SETTINGS
from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from kaldi_local.features import FrontEnd, extract
from kaldi_local.model import Hmm
from kaldi_local.phones import PhoneSet, tonemes
from kaldi_local.runner import run
from kaldi_local.training import Recipe, Trainer
from promptsv.corpora.synthesis import synthesise
from promptsv.lexicon import mandarin

WORDS = ("two", "six", "nine")
RATE = 16_000
PAUSE, BURIED = -1, -2  # the second is speech that is quieter than the noise


def test_the_tree_has_the_number_of_senones_that_was_asked_for(hmm_runs):
    info = run(["tree-info", hmm_runs["sentences"].hmm.tree]).decode()
    assert f"num-pdfs {TINY_SETTINGS['models']['hmm']['senones']}\n" in info
    assert "context-width 3\n" in info


def test_tonemes_tell_all_finals_apart_with_a_third_of_the_phones():
    spelled = {phone: tonemes(phone) for phone in mandarin.phones()}
    assert [spelled[p] for p in ("zh", "uang4", "a2")] == [("zh",), ("UA3", "NG1"), ("A1", "A3")]
    assert len(set(spelled.values())) == len(spelled) == 201
    assert len({part for parts in spelled.values() for part in parts}) == 72
    assert PhoneSet(("h", "NG1", "UA3", "a2"), 3).numbers(["h", "uang4", "a2"]) == [2, 4, 3, 5]


def with_long_pauses(number, noise):
    """Three words, mostly silence. Gives the samples, the words, and each frame's word."""
    rng = np.random.default_rng(number)
    order, pieces, truth = rng.permutation(3), [], []
    for word in [*order, None]:
        pieces.append(np.zeros(int(rng.uniform(0.2, 3) * RATE), np.float32))
        truth.append(np.full(len(pieces[-1]), PAUSE))
        if word is not None:
            speech = synthesise(WORDS[word], number % 6, number, RATE)
            loud = np.flatnonzero(np.abs(speech) > 0.05 * np.abs(speech).max())
            pieces.append(speech[loud[0] : loud[-1]] / np.abs(speech).max())
            truth.append(np.full(len(pieces[-1]), word))
    samples = np.concatenate(pieces)
    level = np.sqrt(np.convolve(samples**2, np.ones(400) / 400, "same"))[200::160]
    said = np.concatenate(truth)[200::160]
    said[(said >= 0) & (level < noise)] = BURIED
    samples += noise * rng.standard_normal(len(samples), np.float32)
    return samples, [[[WORDS[word]]] for word in order], said


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.02])
def test_words_and_silence_are_learnt_apart_despite_long_pauses(tmp_path, noise):
    samples, pronounced, truth = zip(*(with_long_pauses(n, noise) for n in range(18)), strict=True)
    features = extract(FrontEnd(RATE, 23, 20), enumerate(samples))
    write_archive(tmp_path / "features.ark", matrix_entries(features))
    store, recipe = MatrixStore([tmp_path / "features.ark"]), Recipe(30, 0, 4, 0, 1)
    one, two = (Hmm(tmp_path / name, PhoneSet(WORDS, 3), 20) for name in ("one", "two"))
    alignments = Trainer(one, store, dict(enumerate(pronounced)), threads=1).train(recipe)
    found = np.concatenate([one.phone_of[path] - 2 for path in alignments.values()])
    said = np.concatenate([truth[key][: len(path)] for key, path in alignments.items()])
    assert len(alignments) == 18
    assert np.mean(found[said >= 0] == said[said >= 0]) > 0.9
    assert np.mean(found[said == PAUSE] == PAUSE) > 0.9

    Trainer(two, store, dict(enumerate(pronounced)), threads=2).train(recipe)
    assert one.model.read_bytes() == two.model.read_bytes()
