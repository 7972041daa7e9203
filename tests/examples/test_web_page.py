"""The example's page in Chromium, so that what arrives is the browser's own encoding."""

import itertools

import pytest

from tests.examples.visitor import Visitor, chromium, spoken

pytestmark = pytest.mark.slow
NAME = "<img src=x> Zoë"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    microphone = tmp_path_factory.mktemp("microphone") / "heard.wav"
    with chromium(microphone) as opened:
        yield opened, microphone


@pytest.fixture
def visitor(browser, host):
    return Visitor(*browser, host)


def enroll(verifier, name):
    verifier.enroll(name, [spoken(verifier.prompt()) for _ in range(4)])


def test_a_visitor_enrolls_repeats_a_bad_recording_and_logs_in(visitor, verifier):
    visitor.start("enroll", NAME)
    for number in range(4):
        prompt = visitor.prompt()
        assert visitor["step"].text == f"Recording {number + 1} of 4"
        assert visitor["progress"].get_property("value") == number
        visitor.say("8 8 8 8" if number == 1 else prompt)
    assert visitor.result() == "Not enrolled"
    assert "recording 2 does not match" in visitor["detail"].text
    visitor.all("#again button")[1].click()
    visitor.say(visitor.prompt())
    assert visitor.result() == f"Enrolled {NAME}"
    assert verifier.names() == [NAME]

    visitor.start("log-in", NAME)
    visitor.say(visitor.prompt())
    assert visitor.result() == f"Accepted: {NAME}"
    assert "too few other people" in visitor["notes"].text
    assert not visitor.all("img, mark")


def test_a_rejection_shows_its_reason_and_the_word_that_failed(visitor, verifier):
    enroll(verifier, "ann")
    visitor.start("log-in", "ann")
    assert visitor.prompt() == "7 3 9 5 0 2 8"
    visitor.say("7 3 9 6 0 2 8")
    assert visitor.result() == "Rejected: wrong text"
    assert [mark.text for mark in visitor.all("mark")] == ["five"]


def test_a_denied_microphone_is_explained_and_can_be_allowed(visitor, verifier):
    enroll(verifier, "ann")
    visitor.browser.set_permissions("microphone", "denied")
    visitor.start("log-in", "ann")
    prompt = visitor.prompt()
    visitor["record"].click()
    assert visitor.result() == "Cannot record"
    assert "blocked" in visitor["detail"].text
    visitor.browser.set_permissions("microphone", "granted")
    visitor.say(prompt)
    assert visitor.result() == "Accepted: ann"


def test_the_english_verifier_accepts_the_browsers_recording(browser, english):
    verifier, host = english
    verifier.prompts = itertools.cycle(["window garden yellow monkey basket"])
    enroll(verifier, "ann")
    visitor = Visitor(*browser, host)
    visitor.start("log-in", "ann")
    visitor.say(visitor.prompt())
    assert visitor.result() == "Accepted: ann"
