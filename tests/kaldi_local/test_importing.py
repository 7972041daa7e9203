"""A model of Kaldi's recipes as the background HMM, against Kaldi's own use of it."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from kaldi_local.errors import KaldiError
from kaldi_local.features import FrontEnd, extract, wav_bytes
from kaldi_local.graphs import compile_prompts
from kaldi_local.importing import KaldiModel, import_hmm
from kaldi_local.model import Hmm
from kaldi_local.recipe_files import read_mfcc_conf
from kaldi_local.search import align
from promptsv.audio.reading import read_audio
from promptsv.data.dataset import read_data_dir
from promptsv.lexicon.lexicon import pronounce
from tests.kaldi_recipe import DELTAS, LDA, PITCH, SPLICED


def source_in(folder, exp="tri"):
    confs = folder / "conf/mfcc.conf", folder / "conf/pitch.conf" if exp == "pitch" else None
    return KaldiModel(folder / "exp" / exp, folder / "data/lang", *confs)


@pytest.mark.parametrize(
    ("exp", "features"), [("tri", DELTAS), ("lda", SPLICED + LDA), ("pitch", PITCH)]
)
def test_likelihoods_and_alignments_are_kaldis(kaldi_recipe, datasets, tmp_path, exp, features):
    stock, lexicon = kaldi_recipe, kaldi_recipe.lexicon.plain
    source, utterances = source_in(stock.folder, exp), read_data_dir(datasets["sentences"] / "eval")
    import_hmm(source, lexicon.phones, tmp_path / "hmm")
    hmm, said = Hmm.load(tmp_path / "hmm"), utterances[::20]
    samples = [read_audio(utterance.clip, 16_000) for utterance in said]
    for n, own in enumerate(samples):
        (tmp_path / f"{n}.wav").write_bytes(wav_bytes(own, 16_000))
    stock.write("test.wav.scp", (f"{n} {tmp_path}/{n}.wav" for n in range(len(said))))
    stock.sh(
        f"{features.format('test')}; cp exp/{exp}/{{final.mdl,tree}} .;"
        "gmm-compute-likes final.mdl scp:test.scp ark:likes.ark"
    )
    pairs = {str(n): (str(n), utterance.text) for n, utterance in enumerate(said)}
    expected, likes = stock.align(pairs, "test", beams="--beam=200"), stock.read("likes.ark")
    stock.sh("ali-to-phones --per-frame final.mdl ark:pairs.0.ali ark:frames.ark")
    stock.sh("ali-to-phones final.mdl ark:pairs.0.ali ark:phones.ark")

    static = dict(extract(source.front_end(), enumerate(samples)))
    graphs = list(compile_prompts(hmm, [pronounce(lexicon, utterance.text) for utterance in said]))
    results = dict(
        align(hmm, static, graphs.__getitem__, lambda n: hmm.log_likelihoods(static[n]), 200)
    )
    assert len(results) == len(expected) > 2
    for number, path in results.items():
        key, phones = str(number), hmm.phone_of[path]
        ours = hmm.log_likelihoods(static[number])
        np.testing.assert_allclose(ours, likes[key], atol=1e-2, rtol=1e-5)
        assert np.array_equal(path, expected[key])
        assert np.array_equal(phones, stock.read("frames.ark")[key])
        assert np.array_equal(hmm.is_voiced[path], phones > 2)
        starts = hmm.phone_starts(path)
        assert np.array_equal(phones[starts], stock.read("phones.ark")[key])


@pytest.fixture
def copy(kaldi_recipe, tmp_path):
    for name in ("exp", "data", "conf"):
        shutil.copytree(kaldi_recipe.folder / name, tmp_path / name)
    return tmp_path


def test_a_speaker_adapted_model_in_text_form_gives_its_unadapted_twin(kaldi_recipe, copy):
    exp, original = copy / "exp/tri", (copy / "exp/tri/final.mdl").read_bytes()
    kaldi_recipe.sh(f"gmm-copy --binary=false {exp}/final.mdl {exp}/final.alimdl")
    shutil.copy(copy / "exp/lda/final.mdl", exp)
    hmm = import_hmm(source_in(copy), kaldi_recipe.lexicon.plain.phones, copy / "hmm")
    assert len(hmm.model.read_bytes()) == len(original)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("conf/mfcc.conf", "--num-ceps=20", "takes 39 features.*leads to 60"),
        ("conf/mfcc.conf", "\n--frame-shift=30", "mfcc.conf, line 2.*frame-shift=30"),
        ("conf/mfcc.conf", "--vtln-map=ark:warps|", "mfcc.conf, line 1.*vtln-map"),
        ("exp/tri/cmvn_opts", "--norm-means=false", "cmvn_opts, line 1"),
        ("exp/tri/final.mdl", "<Nnet3>", "final.mdl is not a GMM-HMM"),
        ("exp/tri/tree", "none", "tree does not fit"),
        ("data/lang/phones.txt", "<eps> 0\nSIL 1", "differs from"),
        ("data/lang/phones/silence.csl", "SIL", "silence.csl, line 1"),
    ],
)
def test_what_cannot_be_honoured_is_refused(kaldi_recipe, copy, name, content, message):
    (copy / name).write_text(content)
    with pytest.raises(KaldiError, match=message):
        import_hmm(source_in(copy), kaldi_recipe.lexicon.plain.phones, copy / "hmm")


def test_a_model_with_pitch_needs_settings_that_fit(kaldi_recipe, copy):
    source, phones = source_in(copy, "pitch"), kaldi_recipe.lexicon.plain.phones
    with pytest.raises(KaldiError, match=r"takes 48 features.*leads to 39.*pitch_conf"):
        import_hmm(replace(source, pitch_conf=None), phones, copy / "hmm")
    source.pitch_conf.write_text("--sample-frequency=8000")
    with pytest.raises(KaldiError, match=r"pitch.conf, line 1.*8000"):
        import_hmm(source, phones, copy / "hmm")


def test_a_lexicon_with_other_phones_is_refused(copy):
    with pytest.raises(KaldiError, match=r"lacks 1 phones.*'QQ'.*lexicon"):
        import_hmm(source_in(copy), ["QQ"], copy / "hmm")


def test_an_mfcc_conf_is_read_as_people_write_it(tmp_path):
    text = "\ufeff# 8 kHz\r\n\r\n--sample_frequency=8000.0 # Hz\r\n--use-energy\r\n--dither=1"
    (tmp_path / "mfcc.conf").write_text(text)
    assert read_mfcc_conf(tmp_path / "mfcc.conf") == FrontEnd(8000, 23, 13, "--use-energy=true")
