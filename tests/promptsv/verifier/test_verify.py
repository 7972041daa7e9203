import multiprocessing
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import soxr
from threadpoolctl import threadpool_info, threadpool_limits

from harness.people import People
from harness.running import TINY_SETTINGS, copy_results, snakemake
from harness.wrong_answers import RATE, counting, with_wrong_words, without_speech, word_pieces
from promptsv import NotEnrolled, PromptsvError, Reason, Verifier
from promptsv.corpora.synthesis import synthesise
from promptsv.lexicon.text import DIGIT_NAMES
from promptsv.scoring.scores import Scores
from promptsv.verifier import api
from tests.onnx_model import write_onnx
from tests.processes import children, open_files, soon

# With one wrong word the verifier is nearly always right; docs/results.md has the rates.
NEAR_MISSES = "one word"


def pipeline_scores(folder, system):
    return np.loadtxt(folder / f"scores/test/{system}.txt", usecols=2)


def test_scores_and_threshold_are_the_pipelines(verifier, people, results):
    verdicts = [verifier.verify(*claim) for claim in people.claims()]
    for field, system in [("score", "recommended"), ("voice", "speaker"), ("text", "text")]:
        ours = [getattr(verdict, field) for verdict in verdicts]
        np.testing.assert_allclose(ours, pipeline_scores(results / "digits", system), atol=1e-3)
    reported = Scores.load(results / "digits/work/scores/test/recommended.npz").threshold
    assert verifier.threshold.llr == pytest.approx(reported)
    for verdict in verdicts:
        has_both = verdict.voice > verdict.voice_threshold and verdict.text > verdict.text_threshold
        assert bool(verdict) == has_both == (verdict.score > verdict.threshold)


def test_with_an_embedding_two_front_ends_and_no_prompts(datasets, results, people, tmp_path):
    pytest.importorskip("onnxruntime")
    dataset = shutil.copytree(datasets["digits"], tmp_path / "digits")
    pairs = sorted({f"{row['model']}\t{row['utterance']}\n" for row in people.trials})[::4]
    (dataset / "trials/test.tsv").write_text("".join(["model\tutterance\n", *pairs]))
    settings = {
        "datasets": {"digits": {"path": str(dataset), "systems": ["recommended"]}},
        "embedding_model": str(write_onnx(tmp_path / "model.onnx")),
        "front_ends": {"coarse": {"mel_bins": 40, "cepstra": 30}},
        "systems": {"speaker": {"front_end": "coarse"}},
    }
    copy_results(results, tmp_path)
    snakemake(tmp_path, TINY_SETTINGS | settings)
    expected = pipeline_scores(tmp_path / "results/digits", "recommended")
    moved = shutil.move(tmp_path / "results/digits/verifier", tmp_path / "moved")
    shutil.rmtree(tmp_path / "results")
    (tmp_path / "model.onnx").unlink()

    own, verdicts = People(dataset), []
    with Verifier(moved, tmp_path / "store") as verifier:
        for name in own.names:
            verifier.enroll(name, own.enrollment(name)[0])
        for row in own.trials:
            said = own.utterances[row["utterance"]]
            verdicts.append(verifier.verify(row["model"], said.clip.path, said.text))
    np.testing.assert_allclose([verdict.voice for verdict in verdicts], expected, atol=1e-3)
    assert np.median([verdict.text for verdict in verdicts]) > 2


@pytest.mark.parametrize(
    ("kind", "reason"),
    [("target-correct", None), ("target-wrong", "wrong text"), ("imposter-correct", "wrong voice")],
)
def test_reasons(verifier, people, kind, reason):
    reasons = [verifier.verify(*claim).reason for claim in people.claims(kind)[::2]]
    assert reasons.count(reason) >= 0.8 * len(reasons)


def test_word_times_and_scores_point_at_the_wrong_word(verifier, people):
    said = [synthesise(word, 12) for word in ("seven", "two", "nine", "four")]
    audio = np.concatenate(said), RATE
    words = verifier.verify(people.names[0], audio, "7, 2, 5, 4").words
    assert [word.word for word in words] == ["seven", "two", "five", "four"]
    assert min(words, key=lambda word: word.score).word == "five"
    edges = np.cumsum([0, *map(len, said)]) / RATE
    for n in (0, 1, 3):
        assert edges[n] < (words[n].start + words[n].end) / 2 < edges[n + 1]


def test_arrays_give_the_files_verdict(verifier, claim):
    name, path, prompt = claim
    expected, (samples, rate) = verifier.verify(*claim), soundfile.read(path, dtype="int16")
    for array in (samples, samples / 32768, np.column_stack([0 * samples, samples])):
        assert verifier.verify(name, (array, rate), prompt) == expected
    resampled = verifier.verify(name, (soxr.resample(samples, rate, 44_100), 44_100), prompt)
    assert resampled.accepted
    assert resampled.score == pytest.approx(expected.score, abs=1)


def test_sounds_without_speech_are_rejected(verifier, claim):
    name, _, prompt = claim
    for seed in range(5):
        for kind, sound in without_speech(np.random.default_rng(seed)).items():
            verdict = verifier.verify(name, (sound, RATE), prompt)
            assert verdict.score < 0, kind
            if kind not in ("noise bursts", "buzzes"):
                assert verdict.reason is Reason.NO_SPEECH, kind


def test_the_right_voice_with_wrong_words_is_rejected(verifier, people):
    rng, near_misses = np.random.default_rng(0), []
    for name, path, prompt in people.claims("target-correct")[::4]:
        samples, words = soundfile.read(path)[0], verifier.verify(name, path, prompt).words
        for kind, (audio, text) in with_wrong_words(samples, words, DIGIT_NAMES, rng).items():
            verdict = verifier.verify(name, (audio, RATE), text)
            if kind.startswith(NEAR_MISSES):
                near_misses.append(verdict.accepted)
            else:
                assert not verdict, kind
    assert np.mean(near_misses) <= 0.1


@pytest.mark.parametrize("rounds", [1, 3, 10])
def test_counting_through_the_digits_is_rejected(verifier, people, rounds):
    name = people.names[0]
    (path, *_), (text, *_) = people.enrollment(name)
    words = verifier.verify(name, path, text).words
    pieces = dict(zip(text.split(), word_pieces(soundfile.read(path)[0], words), strict=True))
    audio = counting({digit: pieces[digit] for digit in DIGIT_NAMES}, rounds), RATE
    for prompt in ("0 1 2 3 4 5 6", "1 3 5 7 9", "9 4 0 2 7 1 8"):
        assert not verifier.verify(name, audio, prompt)


@pytest.mark.parametrize("seconds", [0.1, 0.4])
def test_a_scrap_of_speech_is_too_short(verifier, claim, seconds):
    name, path, prompt = claim
    scrap = soundfile.read(path)[0][RATE // 2 :][: int(seconds * RATE)]
    assert verifier.verify(name, (scrap, RATE), prompt).reason is Reason.TOO_SHORT


@pytest.mark.parametrize(
    ("audio", "message"),
    [
        ((np.full(RATE, np.nan), RATE), "NaN"),
        ((np.append(np.ones(RATE), np.inf), RATE), "infinite"),
        ((np.ones(RATE), 16), "sample rate"),
        ((np.ones(RATE), float("nan")), "sample rate"),
        ((np.ones(121 * 4000), 4000), "limit is 120 s"),
        (np.ones(RATE), r"\(samples, rate\)"),
        ("echo 1 |", "does not exist"),
        ("", "cannot be read"),
        (__file__, "not audio"),
    ],
)
def test_unusable_audio_is_an_error(verifier, claim, audio, message):
    with pytest.raises(PromptsvError, match=message):
        verifier.verify(claim[0], audio, claim[2])


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        *((text, "has no words") for text in ("", " \n", "...", "<sil>")),
        ("one banana", "'banana' is unknown"),
        ("1" * 201, "more than 200 words"),
        (None, "Pass a string"),
    ],
)
def test_an_unusable_prompt_is_an_error(verifier, claim, prompt, message):
    with pytest.raises(PromptsvError, match=message):
        verifier.verify(*claim[:2], prompt)


def test_a_stranger_is_an_error(verifier, claim):
    with pytest.raises(NotEnrolled):
        verifier.verify("nobody", *claim[1:])


def test_the_false_accept_rate_sets_the_threshold(folder, store, verifier, claim):
    with Verifier(folder, store, false_accept_rate=1e-12) as strict:
        assert verifier.verify(*claim)
        assert not strict.verify(*claim)
        assert "extrapolated" in strict.threshold.caveat
    for rate in (0, 1, float("nan")):
        with pytest.raises(PromptsvError, match="between 0 and 1"):
            Verifier(folder, store, false_accept_rate=rate)


@pytest.mark.parametrize("timeout", [None, float("inf"), np.float32(5)])
def test_any_usable_timeout_works(folder, store, claim, timeout):
    with Verifier(folder, store, timeout=timeout) as verifier:
        assert verifier.verify(*claim)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "10"])
def test_an_unusable_timeout_is_an_error(folder, store, timeout):
    with pytest.raises(PromptsvError, match="timeout cannot be"):
        Verifier(folder, store, timeout=timeout)


def test_a_missing_store_is_not_a_missing_person(empty, claim):
    with pytest.raises(PromptsvError, match="does not exist") as raised:
        empty.verify(*claim)
    assert not isinstance(raised.value, NotEnrolled)


def test_damage_is_named_in_place_of_a_wrong_voice(verifier, people):
    name, path, prompt = people.claims("imposter-correct")[0]
    samples = soundfile.read(path)[0]
    noise = np.random.default_rng(0).normal(0, samples.std() / 2.5, len(samples))
    for audio, reason in [
        ((samples, RATE), "wrong voice"),
        (((samples * 8 / samples.max()).clip(-1, 1), RATE), "clipped"),
        ((samples + noise, RATE), "too noisy"),
        ((soxr.resample(samples, RATE, 8000), 8000), "narrow band"),
    ]:
        assert verifier.verify(name, audio, prompt).reason == reason


def test_long_pauses_hardly_change_the_voice_score(verifier, claim):
    name, path, prompt = claim
    samples = soundfile.read(path)[0]
    quiet = np.random.default_rng(0).normal(0, samples[:800].std(), 10 * RATE)
    padded = verifier.verify(name, (np.append(samples, quiet), RATE), prompt)
    assert padded
    assert padded.voice == pytest.approx(verifier.verify(*claim).voice, abs=1.5)


def test_it_uses_one_blas_thread_and_leaves_the_apps_setting(verifier, claim, monkeypatch):
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]

    during, decide = [], api.decide
    monkeypatch.setattr(api, "decide", lambda *given: during.extend(threads()) or decide(*given))
    with threadpool_limits(2):
        verifier.verify(*claim)
        assert (during, threads()) == ([1], [2])


def test_threads_get_their_own_verdicts(verifier, people):
    claims = people.claims()[::4]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda claim: verifier.verify(*claim), claims))
    assert together == [verifier.verify(*claim) for claim in claims]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_leaves_its_parents_kaldi_alone(verifier, people):
    claims = people.claims()[:8]
    expected = [verifier.verify(*claim) for claim in claims]

    def work():
        assert [verifier.verify(*claim) for claim in claims] == expected
        verifier.close()

    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    while worker.is_alive():
        assert verifier.verify(*claims[0]) == expected[0]
    assert worker.exitcode == 0
    assert verifier.verify(*claims[1]) == expected[1]


def test_a_killed_kaldi_is_one_error_and_leaks_nothing(verifier, claim):
    others, files = children(), open_files()
    expected = verifier.verify(*claim)
    for pid in children().keys() - others.keys():
        os.kill(pid, signal.SIGKILL)
    with pytest.raises(PromptsvError, match="Killed"):
        verifier.verify(*claim)
    assert verifier.verify(*claim) == expected
    verifier.close()
    assert children().keys() <= others.keys()
    assert soon(lambda: open_files() <= files)
