import hashlib
import itertools
import math
import multiprocessing
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from harness.memory_store import Intercepted, MemoryStore
from harness.people import synthetic
from harness.wrong_answers import RATE
from promptsv import InvalidChallenge, NotEnrolled, StoreError, TooManyAttempts, Verifier
from promptsv.corpora.synthesis import synthesise
from promptsv.verifier.challenges import Challenges
from promptsv.verifier.records import Records
from promptsv.verifier.sealed import seal
from promptsv.verifier.stores import open_store

ADA = hashlib.sha256(b"ada").hexdigest()


def on(store):
    store = open_store(store)
    store.put("voiceprint", "ada", b"", False)
    return Challenges(store, seconds=60, attempts=3, lockout_seconds=600)


@pytest.fixture(params=["store", "store.sqlite"])
def challenges(request, tmp_path):
    return on(tmp_path / request.param)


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


def test_unanswered_challenges_do_not_pile_up(wait):
    challenges, ids = on(MemoryStore()), []
    for number in range(1000):
        wait(1)
        ids.append(challenges.issue(f"person {number % 20}", "one two").id)
    stored = challenges.store.versions("challenge", None)
    assert set(ids[-60:]) <= set(stored)
    assert len(stored) < 90


def test_a_pile_is_swept_away_a_little_at_a_time():
    challenges, counts = on(MemoryStore()), []
    for number in range(500):
        challenges.store.put("challenge", f"{number:032x}", seal({"expires": 1}), False)
    for _ in range(20):
        challenges.issue("ada", "one two")
        counts.append(len(challenges.store.versions("challenge", None)))
    assert counts[0] > 400
    assert counts[-1] < 40


def test_a_challenge_that_cannot_be_read_holds_up_no_one_else(tmp_path):
    challenges = on(tmp_path)
    (tmp_path / "challenges" / f"{32 * '0'}.challenge").mkdir(parents=True)
    assert challenges.take("ada", challenges.issue("ada", "one two").id) == "one two"
    Records(challenges.store).delete("ada")


def taken(challenges, id_):
    with suppress(InvalidChallenge):
        return challenges.take("ada", id_)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_of_several_processes_one_takes_it(challenges):
    id_ = challenges.issue("ada", "one two").id
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert pool.starmap(taken, [(challenges, id_)] * 8).count("one two") == 1


def attempted(challenges):
    try:
        challenges.answers.use("ada")
    except TooManyAttempts:
        return False
    return True


def test_the_lockout_is_one_names_and_ends(challenges, wait):
    assert [attempted(challenges) for _ in range(4)] == [True, True, True, False]
    with pytest.raises(TooManyAttempts, match="in 10 min"):
        challenges.issue("ada", "one two")
    assert challenges.issue("bob", "one two")
    wait(601)
    assert taken(challenges, challenges.issue("ada", "one two").id)


def test_each_failure_counts_for_its_own_time(challenges, wait):
    for _ in range(3):
        assert attempted(challenges)
        wait(199)
    assert challenges.answers.left("ada") == 0
    wait(4)
    assert [attempted(challenges), attempted(challenges)] == [True, False]


@pytest.mark.slow
def test_the_limit_is_exact_among_threads_on_a_slow_store(challenges, wait):
    slow = Intercepted(challenges.store, lambda *_: time.sleep(random.uniform(0, 0.004)))
    with ThreadPoolExecutor(40) as pool:
        for _ in range(8):
            assert sum(pool.map(attempted, [replace(challenges, store=slow)] * 40)) == 3
            wait(601)
    assert len(challenges.store.versions("attempt", None)) == 3


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_limit_is_exact_among_processes(challenges, wait):
    for _ in range(3):
        with multiprocessing.get_context("fork").Pool(8) as pool:
            assert sum(pool.map(attempted, [challenges] * 40, 1)) == 3
        wait(601)


def interrupted(challenges, step, interruption):
    """The same challenges, with something happening just before one of the calls to the store."""
    steps = itertools.count()
    store = Intercepted(challenges.store, lambda *_: next(steps) == step and interruption())
    return replace(challenges, store=open_store(store))


def expired(wait):
    challenges = on(MemoryStore())
    assert all(attempted(challenges) for _ in range(3))
    wait(601)
    return challenges


@pytest.mark.parametrize("step", range(8))
def test_the_limit_is_exact_wherever_a_caller_stalls(step, wait):
    challenges, passed = expired(wait), []

    def others():
        passed.extend(attempted(challenges) for _ in range(4))

    passed.append(attempted(interrupted(challenges, step, others)))
    others()
    assert sum(passed) == 3


@pytest.mark.parametrize("step", range(8))
def test_a_caller_that_dies_costs_one_attempt_at_most_and_not_for_good(step, wait):
    challenges, steps = expired(wait), itertools.count()

    def dead_from_then_on(*_):
        if next(steps) >= step:
            raise ConnectionError

    for _ in range(2):
        dying = open_store(Intercepted(challenges.store, dead_from_then_on))
        with suppress(StoreError):
            attempted(replace(challenges, store=dying))
        assert sum(attempted(challenges) for _ in range(4)) in (2, 3)
        steps = itertools.count()
        wait(601)
    assert sum(attempted(challenges) for _ in range(4)) == 3
    Records(challenges.store).delete("ada")
    assert not challenges.store.versions("attempt", None)


def test_the_records_of_release_0_2_are_honoured(challenges, wait):
    fields = {"name": "ada", "prompt": "one two", "expires": time.time() + 60}
    challenges.store.put("challenge", 32 * "a", seal(fields), False)
    for number, end in enumerate([math.inf, time.time() + 100, time.time() - 1]):
        challenges.store.put("attempt", f"{ADA}-answer-{number}", seal({"expires": end}), False)
    assert challenges.take("ada", 32 * "a") == "one two"
    assert [attempted(challenges), attempted(challenges)] == [True, False]
    with pytest.raises(TooManyAttempts, match="in 2 min"):
        challenges.issue("ada", "one two")


def test_a_success_forgives_the_failures_after_a_gap(challenges):
    assert all(attempted(challenges) for _ in range(3))
    challenges.store.delete("attempt", f"{ADA}-answer-0")  # as an interrupted success leaves them
    challenges.forgive("ada")
    assert not challenges.store.versions("attempt", None)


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
