import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from promptsv import InvalidChallenge, NotEnrolled, TooManyAttempts, Verifier
from promptsv.corpora.synthesis import synthesise
from promptsv.verifier.challenges import Challenges
from promptsv.verifier.records import Records
from promptsv.verifier.stores import open_store
from tests.memory_store import MemoryStore
from tests.people import synthetic
from tests.wrong_answers import RATE


@pytest.fixture(params=["store", "store.sqlite"])
def challenges(request, tmp_path):
    store = open_store(tmp_path / request.param)
    store.put("voiceprint", "ada", b"", False)
    return Challenges(store, seconds=60, attempts=3, lockout_seconds=600)


@pytest.fixture
def wait(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[-1])
    return lambda seconds: now.append(now[-1] + seconds)


def test_only_its_own_name_can_take_it_and_only_once(challenges):
    id_ = challenges.issue("ada", "one two").id
    for name, given in [("bob", id_), ("ada", "../ada"), ("ada", None), ("ada", "0" * 32)]:
        with pytest.raises(InvalidChallenge):
            challenges.take(name, given)
    assert challenges.take("ada", id_) == "one two"
    with pytest.raises(InvalidChallenge):
        challenges.take("ada", id_)


def test_it_expires_and_is_then_swept_away(challenges, wait):
    first, *_ = [challenges.issue("ada", "one two") for _ in range(4)]
    wait(61)
    with pytest.raises(InvalidChallenge):
        challenges.take("ada", first.id)
    fresh = challenges.issue("ada", "two one")
    assert list(challenges.store.versions("challenge", None)) == [fresh.id]


def taken(challenges, id_):
    with suppress(InvalidChallenge, TooManyAttempts):
        return challenges.take("ada", id_)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_of_several_processes_one_takes_it(challenges):
    id_ = challenges.issue("ada", "one two").id
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert pool.starmap(taken, [(challenges, id_)] * 8).count("one two") == 1


def test_attempts_at_one_moment_are_all_counted_and_the_lockout_ends(challenges, wait):
    ids = [challenges.issue("ada", "one two").id for _ in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda id_: taken(challenges, id_), ids)).count("one two") == 3
    with pytest.raises(TooManyAttempts, match="in 10 min"):
        challenges.issue("ada", "one two")
    assert challenges.issue("bob", "one two")
    wait(601)
    assert taken(challenges, challenges.issue("ada", "one two").id)


def test_a_login_on_the_callers_own_store(folder, references, monkeypatch):
    store, prompt = MemoryStore(), "four nine two six zero one"
    store.records = {("reference", p.stem): p.read_bytes() for p in references.glob("*/*")}
    right, wrong = ((synthesise(text, 12), RATE) for text in (prompt, "one seven three five"))
    with Verifier(folder, store, attempts=2) as verifier:
        monkeypatch.setattr(verifier, "prompt", lambda _: prompt)
        verifier.enroll("ada", synthetic(12))
        with pytest.raises(NotEnrolled):
            verifier.challenge("bob")
        for audio, accepted in [(wrong, False), (right, True), (wrong, False), (wrong, False)]:
            challenge = verifier.challenge("ada")
            assert verifier.answer("ada", audio, challenge).accepted is accepted
            with pytest.raises(InvalidChallenge):
                verifier.answer("ada", right, challenge.id)
        with pytest.raises(TooManyAttempts):
            verifier.challenge("ada")


def test_prompts_cannot_be_drawn_until_one_suits(challenges):
    for _ in range(60):
        challenges.issue("ada", "one two")
    with pytest.raises(TooManyAttempts, match="too many challenges"):
        challenges.issue("ada", "one two")
    Records(challenges.store).delete("ada")
    assert not challenges.store.versions("attempt", None)
