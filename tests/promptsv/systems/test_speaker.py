"""The `speaker` system with an embedding, through the real workflow on generated digits."""

import shutil
from contextlib import closing

import numpy as np
import pytest

from harness.running import background_of, snakemake
from kaldi_local.features import extract
from kaldi_local.session import Extractors
from promptsv.audio.reading import read_audio
from promptsv.data.dataset import read_data_dir, read_enrollments, trial_lists
from promptsv.data.trials import TrialType, read_trials
from promptsv.errors import PromptsvError
from promptsv.evaluation.metrics import eer
from promptsv.scoring.shard import TrialShard
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.embedding import Embedder, filter_banks
from promptsv.speaker.model import SpeakerModel
from promptsv.speaker.speech import Extractor, Speech
from promptsv.speaker.vectors import unit
from promptsv.speaker.voiceprint import enroll_voice
from tests.onnx_model import write_onnx


@pytest.fixture(scope="module")
def run(workspace, datasets):
    pytest.importorskip("onnxruntime")
    if not (model := workspace / "embedding.onnx").exists():
        write_onnx(model)
    entry = {"path": str(datasets["digits"]), "systems": ["speaker", "cosine"]}
    settings = {"datasets": {"digits": entry}, "embedding_model": str(model), "shards": 2}
    name, path = next(iter(trial_lists(datasets["digits"]).items()))
    scores = f"results/digits/scores/{name}/speaker.txt"
    snakemake(workspace / "speaker", settings, "scores")
    llrs = np.loadtxt(workspace / "speaker" / scores, usecols=2)
    return workspace / "speaker/results/_shared", read_trials(path), llrs


@pytest.fixture(scope="module")
def folder(run):
    return next(run[0].glob("backgrounds/*/speaker/fine/*"))


def test_unseen_voices_are_told_apart_with_calibrated_scores(run, results):
    """By supervectors, since the embedding of these tests is a toy."""
    trials, llrs = run[1], np.loadtxt(results / "digits/scores/test/speaker.txt", usecols=2)
    folder = background_of(results, "digits") / "speaker/fine/plain"
    targets = llrs[trials.of_type(TrialType.TARGET_CORRECT)]
    imposters = llrs[trials.of_type(TrialType.IMPOSTER_CORRECT)]
    assert eer(targets, imposters) < 10  # percent; one trial is 2.5
    assert np.median(imposters) < 0 < np.median(targets)
    assert np.mean(imposters > SpeakerModel.load(folder).wide.imposters.threshold(0.05).llr) <= 0.1


def test_one_trial_from_its_audio_alone_has_the_score_of_the_pipeline(run, folder, datasets):
    shared, trials, llrs = run
    model, embedder = SpeakerModel.load(folder), Embedder(next(shared.glob("embeddings/*.onnx")))
    clips = {u.id: u.clip for u in read_data_dir(datasets["digits"] / "eval")}

    def features(front_end, samples):
        return next(static for _, static in list(extract(front_end, [(0, samples)])))

    def speech(name):
        return Speech(Extractor(model, embedder, features), read_audio(clips[name], model.rate))

    claimed, test, _ = trials.names(len(trials) - 1)
    enrolled = list(map(speech, read_enrollments(datasets["digits"])[claimed]))
    voice, row = enroll_voice(Band.WIDE, enrolled), speech(test).embedding(Band.WIDE)
    assert model.wide.score([voice], [row]).item() == pytest.approx(llrs[-1], abs=1e-3)


def test_cosine_is_that_of_the_mean_embedding(run, datasets):
    shared, trials, _ = run
    embedder = Embedder(next(shared.glob("embeddings/*.onnx")))
    clips = {u.id: u.clip for u in read_data_dir(datasets["digits"] / "eval")}
    claimed, test, _ = trials.names(len(trials) - 1)
    with closing(Extractors()) as features:
        *enrolled, tested = (
            unit(embedder(features(filter_banks(), read_audio(clips[name], 16_000))))
            for name in [*read_enrollments(datasets["digits"])[claimed], test]
        )
    scores = np.loadtxt(next(shared.parent.glob("digits/scores/*/cosine.txt")), usecols=2)
    assert scores[-1] == pytest.approx(unit(sum(enrolled)) @ tested, abs=1e-5)


def test_an_embedding_needs_no_supervectors_or_their_features(run, folder):
    assert SpeakerModel.load(folder).wide.frames is None
    assert not list(run[0].glob("backgrounds/*/degraded"))


@pytest.mark.parametrize("length", [400, 48_000])
def test_featureless_input_gets_a_finite_score(folder, length):
    model, nothing = SpeakerModel.load(folder), np.zeros(length, np.float32)
    row = Extractor(model, None, None).extract(Band.WIDE, nothing, 16_000, None, nothing[:80])
    assert np.isfinite(model.wide.score([model.wide.subsystems.enroll([row])], [row])).all()


def test_a_model_trained_with_an_embedding_does_not_score_without_it(folder):
    with pytest.raises(ValueError, match="shorter"):
        Extractor(SpeakerModel.load(folder), None, None).extract(Band.WIDE, np.ones(999), 16_000)


@pytest.mark.parametrize("name", ["model.json", "subsystems.embeddings.0.projection.npy"])
def test_a_truncated_model_is_refused(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / name).write_bytes((copy / name).read_bytes()[:200])
    with pytest.raises(PromptsvError, match="damaged"):
        SpeakerModel.load(copy)


def test_a_sparse_list_is_covered_once_by_grids_far_smaller_than_the_full_one():
    models, recordings = np.random.default_rng(0).integers(20_000, size=(2, 20_000))
    blocks = [block for block, *_ in TrialShard(models, models, recordings, models).grids()]
    assert np.array_equal(np.sort(np.concatenate(blocks)), np.arange(20_000))
    assert sum(len(set(models[b])) * len(set(recordings[b])) for b in blocks) < 20_000**2 / 100
