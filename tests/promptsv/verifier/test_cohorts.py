"""The voice threshold follows the people of the store."""

import base64
import json
import shutil
from unittest.mock import patch

import numpy as np
import pytest
import soxr

from harness.memory_store import MemoryStore
from harness.people import synthetic
from harness.wrong_answers import RATE
from promptsv import NotEnrolled, Verifier
from promptsv.corpora.synthesis import synthesise
from promptsv.scoring.scores import Scores
from promptsv.speaker.cohort import POOL_SIZE
from promptsv.verifier.cohorts import Cohorts
from promptsv.verifier.records import Kind
from promptsv.verifier.sealed import checksum, seal
from tests.format_sample import SAMPLES

PROMPT = "four nine two six zero one"
OTHER_TEXTS = ("3 0 6 9 2 5 8 1 4 7", "8 6 4 2 0 9 7 5 3 1")


def narrow(audio):
    return soxr.resample(audio[0], RATE, 8000), 8000


def humming(audio):
    """One place's loud hum and echo, which the background never had."""
    samples, time = audio[0], np.arange(len(audio[0])) / RATE
    hum = sum(np.sin(2 * np.pi * 190 * n * time) for n in range(1, 30))
    return samples + 0.9 * np.roll(samples, 37) + hum * samples.std() / 22, RATE


def answer(voice, take=0):
    return synthesise(PROMPT, voice, take), RATE


def test_one_person_can_log_in_and_is_told_of_the_stricter_threshold(
    empty, verifier, people, claim
):
    enrollment = empty.enroll(claim[0], *people.enrollment(claim[0]))
    alone, among_others = empty.verify(*claim), verifier.verify(*claim)
    assert alone
    assert alone.voice_threshold > among_others.voice_threshold
    assert (enrollment.peers, alone.peers, among_others.notes) == (0, 0, ())
    assert alone.notes == enrollment.notes
    assert "--reference" in alone.notes[0]


def test_a_shared_channel_raises_scores_and_the_threshold_with_them(empty, as_one_person):
    # The hum hides half of the speech, and the rest of one recording may seem another person's.
    with as_one_person():
        for voice in range(28, 39):
            empty.enroll(str(voice), list(map(humming, synthetic(voice))))
    strangers = [humming(answer(voice)) for voice in range(50, 58)]
    imposters = [empty.verify(str(v), audio, PROMPT) for v in range(28, 39) for audio in strangers]
    owners = [empty.verify(str(v), humming(answer(v)), PROMPT) for v in range(28, 39)]
    assert np.mean([verdict.voice > empty.threshold.llr for verdict in imposters]) > 0.15
    assert np.mean([verdict.voice > verdict.voice_threshold for verdict in imposters]) < 0.06
    assert np.mean([verdict.voice > verdict.voice_threshold for verdict in owners]) > 0.5


def test_peers_are_those_of_the_compared_band(empty):
    empty.enroll("narrow", list(map(narrow, synthetic(37))))
    empty.enroll("ada", synthetic(12))
    assert empty.verify("ada", answer(12), PROMPT).peers == 0
    assert empty.verify("ada", narrow(answer(12)), PROMPT).peers == 1
    assert empty.verify("narrow", answer(37), PROMPT).peers == 1


def test_a_narrow_band_answer_to_a_wideband_enrollment(empty, as_one_person):
    """Twelve people, since in this band the small model knows some voices far less well."""
    voices = range(20, 32)
    with as_one_person():
        for voice in voices:
            empty.enroll(str(voice), synthetic(voice))

    def margin(name, voice, take=0):
        verdict = empty.verify(str(name), narrow(answer(voice, take)), PROMPT)
        return verdict.voice - verdict.voice_threshold

    own = np.array([margin(voice, voice, take) for voice in voices for take in range(4)])
    imposters = np.array([margin(name, voice) for name in voices for voice in range(50, 56)])
    assert np.mean(own > 0) >= 0.6
    assert np.mean(imposters > 0) <= 0.05
    assert np.mean(own[:, None] > imposters) >= 0.95


def test_copies_of_a_voice_lock_no_one_out_and_lower_no_threshold(full, people, own_store):
    claims = people.claims()[::5]
    before = [full.verify(*claim) for claim in claims]
    fields = json.loads((own_store / f"{people.names[0]}.voiceprint").read_bytes())
    for number in range(40):
        write(own_store, f"copy {number}", fields)
    after = [full.verify(*claim) for claim in claims]
    assert [verdict.peers for verdict in after] == [verdict.peers for verdict in before]
    for old, new in zip(before, after, strict=True):
        assert new.voice_threshold == pytest.approx(old.voice_threshold, abs=1e-4)


def test_a_second_account_may_stand_for_its_person_and_is_no_peer_of_the_first(full, people):
    claims = people.claims()[::5]
    before = [full.verify(*claim) for claim in claims]
    full.enroll("second account", synthetic(12, OTHER_TEXTS))
    for claim, old in zip(claims, before, strict=True):
        new, change = full.verify(*claim), 1e-4 if claim[0] == people.names[0] else 0.3
        assert new.peers == old.peers
        assert new.voice_threshold == pytest.approx(old.voice_threshold, abs=change)


def test_copies_do_not_count_as_enough_peers(empty):
    empty.enroll("ada", synthetic(12))
    for number in range(9):
        empty.enroll(f"copy {number}", synthetic(14))
    assert empty.verify("ada", answer(12), PROMPT).peers == 1


def test_a_running_verifier_sees_another_ones_changes(folder, own_store, full, people, claim):
    peers = full.verify(*claim).peers
    with Verifier(folder, own_store) as other:
        for name in other.names(reference=True):
            other.delete(name, reference=True)
        assert peers > full.verify(*claim).peers == 3
        other.delete(people.names[-1])
    assert full.verify(*claim).peers == 2
    (own_store / f"{people.names[-2]}.voiceprint").write_text("damaged")
    assert full.verify(*claim).peers == 1


def test_a_reference_cannot_log_in(verifier, people):
    assert verifier.names() == sorted(people.names)
    assert "voice 30" in verifier.names(reference=True)
    with pytest.raises(NotEnrolled):
        verifier.verify("voice 30", answer(30), PROMPT)


def write(store, name, fields):
    content = {key: value for key, value in fields.items() if key != "checksum"} | {"name": name}
    (store / f"{name}.voiceprint").write_text(json.dumps(content | {"checksum": checksum(content)}))


def test_voiceprints_of_format_1_are_each_others_peers(tmp_path):
    store = shutil.copytree(SAMPLES / "1/store", tmp_path / "store")
    sample = json.loads((store / "ada.voiceprint").read_bytes())
    with Verifier(SAMPLES / "1/verifier", store) as verifier:
        alone = verifier.verify("ada", answer(20), PROMPT)
        for voice in range(30, 42):
            verifier.enroll(name := str(voice), synthetic(voice)[:1])
            vector = json.loads((store / f"{name}.voiceprint").read_bytes())["voices"]["wide"][
                "vector"
            ]
            assert len(base64.b64decode(vector)) == len(base64.b64decode(sample["vector"]))
            write(store, name, sample | {"vector": vector})
        among_others = verifier.verify("ada", answer(20), PROMPT)
    assert (alone.peers, among_others.notes) == (0, ())
    assert among_others.voice == alone.voice
    assert among_others.voice_threshold < alone.voice_threshold


def test_the_login_system_decides_as_the_verifier_does(folder, people, results, tmp_path):
    """It leaves the test's speaker out of the peers, as a store without the imposter does."""
    scores = Scores.load(results / "digits/work/scores/test/login.npz")
    assert "fewer than 8 peers" in scores.caveat
    with Verifier(folder, tmp_path / "all") as verifier:
        for name in people.names:
            verifier.enroll(name, *people.enrollment(name))
    with Verifier(folder, store := tmp_path / "some") as verifier:
        rows = [n for n, row in enumerate(people.trials) if row["type"].startswith("imposter")]
        for n in rows[::7]:
            shutil.copytree(tmp_path / "all", store, dirs_exist_ok=True)
            verifier.delete(people.utterances[people.trials[n]["utterance"]].speaker)
            verdict = verifier.verify(*people.claims()[n])
            assert verdict.score - verdict.threshold == pytest.approx(scores.score[n], abs=2e-3)


def test_clear_answers_are_added_on_request_and_imposters_move_nothing(full, people, own_store):
    name, claims = people.names[1], people.claims("target-correct")
    own = [claim for claim in claims if claim[0] == name]
    before = np.array([full.verify(*claim).voice for claim in own])
    for claim in people.claims("imposter-correct") + people.claims("target-wrong"):
        if claim[0] == name:
            full.verify(*claim, adapt=True)
    assert not list(own_store.glob("adaptations/*"))
    for claim in own[:5]:
        full.verify(*claim, adapt=True)
    gains = [full.verify(*claim).voice for claim in own] - before
    assert gains[:5].mean() > gains[5:].mean() > 0
    full.delete(name)
    assert not list(own_store.rglob(f"{name}.*"))


def test_small_steps_cannot_walk_a_voiceprint_to_another_voice(full, people):
    name, (own, other) = people.names[0], (synthesise(PROMPT, voice) for voice in (12, 14))
    length = min(len(own), len(other))
    own, other = (samples[:length] / samples.std() for samples in (own, other))
    for share in np.linspace(0, 1, 21).repeat(2):
        full.verify(name, ((1 - share) * own + share * other, RATE), PROMPT, adapt=True)
    assert not full.verify(name, answer(14), PROMPT)
    assert full.verify(name, answer(12), PROMPT)


def test_a_large_store_is_listed_once_and_sampled_whatever_the_names(folder, store, people):
    fields, many = json.loads((store / f"{people.names[0]}.voiceprint").read_bytes()), MemoryStore()
    del fields["checksum"]
    for name in map(str, range(2 * POOL_SIZE)):
        many.put("voiceprint", name, seal(fields | {"name": name}), False)
    samples = []
    for _ in range(2):
        with patch.object(many, "get", wraps=many.get) as get, Verifier(folder, many) as verifier:
            verifier.verify("0", answer(12), PROMPT)
            samples.append({call.args[1] for call in get.mock_calls} - {"0"})
            with patch.object(many, "versions", wraps=many.versions) as versions:
                verifier.verify("0", answer(12), PROMPT)
        assert ("voiceprint", None) not in [call.args for call in versions.mock_calls]
    assert POOL_SIZE - 1 <= len(samples[0]) <= POOL_SIZE
    assert len(samples[0] & samples[1]) < 0.7 * POOL_SIZE


def test_a_verifiers_sample_does_not_follow_the_order_of_the_names():
    def names(order):
        store.versions = lambda *_: dict.fromkeys(map(str, order))
        return set(cohorts._versions(Kind.VOICEPRINT))

    cohorts = Cohorts(None, store := MemoryStore())
    first = names(range(1000))
    cohorts._samples.clear()
    assert names(reversed(range(1000))) == first
    assert len(first) == POOL_SIZE
