"""The examples of docs/kaldi.md."""

import shutil

import numpy as np
import pytest
import yaml

from harness.running import models_of, snakemake
from harness.stock import Stock
from kaldi_local.archives import read_alignments
from kaldi_local.model import Hmm
from promptsv.data.dataset import read_data_dir
from promptsv.data.trials import TrialType, read_trials
from promptsv.errors import PromptsvError
from promptsv.lexicon.lexicon import Lexicon
from promptsv.pipeline.config import load_config
from tests.documented import example


@pytest.fixture
def recipe(kaldi_recipe, datasets, tmp_path, monkeypatch):
    """The documented settings, in a working directory that has their files."""
    for name in ("data", "conf"):
        shutil.copytree(kaldi_recipe.folder / name, tmp_path / name)
    shutil.copytree(kaldi_recipe.folder / "exp/lda", tmp_path / "exp/tri2b")
    (tmp_path / "data/mine").symlink_to(datasets["sentences"])
    (tmp_path / "data/local/dict").mkdir(parents=True)
    shutil.copy(datasets["sentences"] / "lexicon.txt", tmp_path / "data/local/dict")
    monkeypatch.chdir(tmp_path)
    return yaml.safe_load(example("kaldi.md", "mfcc_conf"))


def test_a_recipes_model_tells_speakers_and_texts_apart(recipe, tmp_path):
    snakemake(tmp_path, recipe | {"keep_stress": False})
    trials = read_trials(tmp_path / "data/mine/trials/test.tsv")
    for system, kind in [
        ("si-alignment", TrialType.IMPOSTER_CORRECT),
        ("interpolated", TrialType.TARGET_WRONG),
    ]:
        scores = np.loadtxt(tmp_path / f"results/mine/scores/test/{system}.txt", usecols=2)
        targets = scores[trials.of_type(TrialType.TARGET_CORRECT)]
        assert (targets[:, None] > scores[trials.of_type(kind)]).mean() > 0.9
    (model,) = tmp_path.glob("results/_shared/backgrounds/*/*/models/hmm/final.mdl")
    assert model.read_bytes() == (tmp_path / "exp/tri2b/final.mdl").read_bytes()


def test_the_settings_follow_the_models_files_and_are_not_inherited(recipe, tmp_path):
    before = load_config(recipe)["models"]
    assert before["words"] == load_config({})["models"]["words"]
    (tmp_path / "exp/tri2b/cmvn_opts").write_text("--norm-vars=true")
    assert load_config(recipe)["models"]["hmm"] != before["hmm"]
    (tmp_path / "exp/tri2b/tree").unlink()
    with pytest.raises(PromptsvError, match="tri2b/tree does not exist"):
        load_config(recipe)


@pytest.mark.parametrize("name", ["words", "cd"])
def test_what_needs_a_trained_model_refuses_a_recipes(recipe, name):
    with pytest.raises(PromptsvError, match="Name a model that is trained here"):
        load_config({"models": {name: recipe["models"]["hmm"]}})


def test_kaldi_aligns_and_decodes_with_our_model(datasets, results, tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/mine").symlink_to(results / "sentences")
    background = models_of(results, "sentences")
    hmm, lexicon = Hmm.load(background / "models/hmm"), Lexicon.load(background / "lexicon.json")
    said = dict(list(enumerate(read_data_dir(datasets["sentences"] / "background")))[::15])
    stock = Stock(tmp_path, lexicon)
    stock.write("wav.scp", (f"{u.id} {u.clip.path}" for u in said.values()))
    stock.sh(example("kaldi.md", "gmm-align"))
    ours, theirs = dict(read_alignments(hmm.background_alignments)), stock.read("alignments.ark")
    same = [hmm.phone_of[ours[key]] == hmm.phone_of[theirs[u.id]] for key, u in said.items()]
    assert np.concatenate(same).mean() > 0.9

    rows = map(str.split, (tmp_path / "text.int").read_text().splitlines())
    transcripts = [words for name, *words in rows if name in theirs]
    stock.write("loop.txt", [*{f"0 0 {w} {w} 2" for words in transcripts for w in words}, "0"])
    decoded = stock.sh(
        "cd results/mine/kaldi/hmm; fstcompile ~-/loop.txt | compile-graph"
        " --read-disambig-syms=phones/disambig.int tree final.mdl L_disambig.fst - - |"
        "cat > ~-/HCLG.fst; gmm-decode-faster final.mdl ~-/HCLG.fst ark:$OLDPWD/feats.ark ark,t:-"
    )
    found = [line.split()[1:] for line in decoded.splitlines()]
    heard = [word in own for words, own in zip(transcripts, found, strict=True) for word in words]
    assert np.mean(heard) > 0.8
