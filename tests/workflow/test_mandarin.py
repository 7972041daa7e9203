"""Mandarin as it comes, on generated speech."""

import numpy as np
import pytest

from harness.running import TINY_SETTINGS, snakemake
from harness.stock import Stock
from kaldi_local.archives import read_alignments
from kaldi_local.model import Hmm
from promptsv import Verifier
from promptsv.corpora.demo import Options, write_demo
from promptsv.data.dataset import read_data_dir
from promptsv.data.trials import TrialType, read_trials
from promptsv.lexicon.lexicon import Lexicon
from promptsv.text.model import TextModel
from tests.documented import example

WORDS = ["妈", "麻", "马", "骂", "银行", "商行", "上海", "北京", "背景", "你好"]


def _sentence(rng):
    return "".join(rng.choices(WORDS, k=5)) + "。"


@pytest.fixture(scope="module")
def folder(workspace):
    """Holds data/ and results/mine/. One background transcript has a Greek word."""
    folder = workspace / "mandarin-run"
    if not (data := folder / "data").exists():
        data.mkdir(parents=True)
        size = Options(4, 8, speakers=2, enrollment_recordings=3, test_recordings=2)
        write_demo(data, size, _sentence, _sentence)
        text = data / "background/text"
        text.write_text(text.read_text().replace("。", "λ。", 1))
    mine = {"path": str(data), "units": "phones", "systems": ["text", "recommended"]}
    settings = TINY_SETTINGS | {"datasets": {"mine": mine}, "text_training": {"batches": 40}}
    snakemake(folder, settings, "--", "all", "kaldi-models")
    return folder


def test_the_report_counts_a_foreign_word(folder):
    page = (folder / "results/mine/report.html").read_text()
    assert "unknown words are in 1 of 32 transcripts" in page


def test_the_verifier_hears_pitch_as_the_workflow_does(folder, tmp_path):
    model, hmm = TextModel.load(folder / "results/mine/verifier/text")
    assert model.classifier.has_pitch
    assert len(model.classifier.log_priors) == 3 * (1 + len(hmm.phones.names))
    trials = read_trials(folder / "data/trials/test.tsv")
    row = np.flatnonzero(trials.of_type(TrialType.TARGET_CORRECT))[0]
    _, test, prompt = trials.names(row)
    audio = {u.id: u.clip.path for u in read_data_dir(folder / "data/eval")}
    _, *enrollment = (folder / "data/enrollments").read_text().splitlines()[0].split()
    verifier = Verifier(folder / "results/mine/verifier", store=tmp_path)
    verifier.enroll("ann", [audio[u] for u in enrollment])
    scores = np.loadtxt(folder / "results/mine/scores/test/text.txt", usecols=2)
    verdict = verifier.verify("ann", audio[test], prompt)
    assert verdict.text == pytest.approx(scores[row], abs=1e-3)


def test_kaldi_aligns_the_exported_words(folder, tmp_path):
    (tmp_path / "results").symlink_to(folder / "results")
    (background,) = folder.glob("results/_shared/backgrounds/*/lexicon-*")
    stock = Stock(tmp_path, Lexicon.load(background / "lexicon.json"))
    exported = folder / "results/mine/kaldi/words+tones"
    utterances = read_data_dir(folder / "data/background")[:4]
    stock.write("wav.scp", (f"{u.id} {u.clip.path}" for u in utterances))
    stock.sh(example("kaldi.md", "gmm-align").replace("kaldi/hmm", f"kaldi/{exported.name}"))
    hmm, theirs = Hmm.load(background / "models" / exported.name), stock.read("alignments.ark")
    ours = dict(read_alignments(hmm.background_alignments))
    same = [hmm.phone_of[ours[n]] == hmm.phone_of[theirs[utterances[n].id]] for n in (1, 2, 3)]
    assert np.concatenate(same).mean() > 0.9
    assert (exported / "background.text").read_text().splitlines()[0].endswith(" <unk>")
