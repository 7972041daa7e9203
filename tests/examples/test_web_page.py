"""The example's page in Chromium, so that what arrives is the browser's own encoding."""

import itertools
import re

import numpy as np
import pytest
import soundfile
from selenium.webdriver import Keys

from tests.examples.site import Predictable, served
from tests.examples.visitor import BOB, Visitor, chromium, spoken

pytestmark = pytest.mark.browser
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


def read_prompts(visitor, numbers=range(4)):
    for number in numbers:
        prompt = visitor.prompt()
        assert visitor["step"].text == f"Recording {number + 1} of 4"
        assert visitor["progress"].get_property("value") == number
        assert visitor.focused() == "record"
        visitor.say(prompt)


def break_once(visitor, path, fetching):
    """`fetching` is an expression of `real`, the browser's fetch, and of `options`."""
    visitor.run(f"""
        const real = fetch;
        window.fetch = (path, options) => {{
          if (path !== "{path}") return real(path, options);
          window.fetch = real;
          return {fetching};
        }};""")


def test_a_visitor_enrolls_repeats_bad_recordings_at_once_and_logs_in(visitor, verifier):
    visitor.start("enroll", NAME)
    read_prompts(visitor, [0])
    visitor.say("8 8 8 8")
    assert visitor.result() == "Repeat recording 2"
    assert "does not match" in visitor["detail"].text
    soundfile.write(visitor.microphone, np.zeros(8000), 8000)  # a muted microphone
    visitor["record"].click()
    visitor.stop()
    assert visitor.result() == "Repeat recording 2"
    assert "no speech" in visitor["detail"].text
    read_prompts(visitor, [1])
    visitor.prompt()
    visitor.start("enroll", NAME)
    read_prompts(visitor, [2, 3])
    assert (visitor.result(), visitor.focused()) == (f"Enrolled {NAME}", "log-in")
    assert verifier.names() == [NAME]

    visitor.start("log-in", NAME)
    visitor.say(visitor.prompt())
    assert (visitor.result(), visitor.focused()) == (f"Accepted: {NAME}", "result")
    assert not visitor.all("img, mark")


def test_the_recording_of_another_voice_is_marked(visitor):
    visitor.start("enroll", "ann")
    read_prompts(visitor, [0, 1])
    visitor.say(visitor.prompt(), BOB)
    read_prompts(visitor, [3])
    assert (visitor.result(), visitor.focused()) == ("Not enrolled yet", "Repeat recording 3")
    assert [button.text for button in visitor.all(".marked")] == ["Repeat recording 3"]
    visitor.choose("Repeat recording 3")
    read_prompts(visitor, [2])
    assert visitor.result() == "Enrolled ann"


def test_recordings_outlast_a_failed_network_a_lost_name_and_a_lost_reply(visitor, verifier):
    visitor.start("enroll", "ann")
    break_once(visitor, "/check-recording", "Promise.reject(new TypeError())")
    read_prompts(visitor, [0])
    assert (visitor.result(), visitor.focused()) == ("No result", "Send again")
    enroll(verifier, "ann")
    visitor.choose("Send again")
    read_prompts(visitor, [1, 2, 3])
    assert (visitor.result(), visitor.focused()) == ("Cannot enroll", "name")

    break_once(visitor, "/enroll", "real(path, options).then(() => Promise.reject())")
    visitor.start("enroll", "anna")
    assert visitor.result() == "Enrolling anna"
    visitor.choose("They are mine: use them")
    assert (visitor.result(), verifier.names()) == ("No result", ["ann", "anna"])
    visitor.start("enroll", "anna")
    assert visitor.result() == "Enrolled anna"


def test_the_next_visitor_need_not_take_over_recordings(visitor):
    visitor.start("enroll", "ann")
    read_prompts(visitor, [0])
    visitor.prompt()
    visitor.start("enroll", "bob")
    visitor.result()
    visitor.choose("Record anew")
    assert visitor.prompt()
    assert visitor["step"].text == "Recording 1 of 4"


def test_a_request_that_hangs_ends(visitor):
    visitor.run("const real = AbortSignal.timeout; AbortSignal.timeout = (ms) => real(ms / 30)")
    break_once(visitor, "/challenge", "new Promise((_, fail) => { options.signal.onabort = fail })")
    visitor.start("log-in", "ann")
    assert visitor.result() == "No result"


def test_a_rejection_shows_its_reason_the_word_that_failed_and_the_tries(visitor, verifier):
    enroll(verifier, "ann")
    visitor.start("log-in", "ann")
    assert visitor.prompt() == "7 3 9 5 0 2 8"
    assert re.fullmatch(r"\d+ s to answer\. 5 tries left\.", visitor["facts"].text)
    visitor.say("7 3 9 6 0 2 8")
    assert (visitor.result(), visitor.focused()) == ("Rejected: wrong text", "Try again")
    assert [mark.text for mark in visitor.all("mark")] == ["five"]
    assert visitor["detail"].text.endswith("4 tries left.")


def test_double_clicks_tests_and_cancelled_recordings_use_no_try(visitor, verifier):
    enroll(verifier, "ann")
    visitor.start("log-in", "ann")
    prompt = visitor.prompt()
    for cancel in (visitor["cancel"].click, lambda: visitor["record"].send_keys(Keys.ESCAPE)):
        visitor.speak("8 8 8")
        cancel()
        visitor.wait(visitor["test"].is_displayed)
    visitor.speak("8 8 8", press=lambda _: visitor["test"].click())
    visitor.stop()
    visitor.say(prompt, press=visitor.double_click)
    assert (visitor.result(), visitor.focused()) == ("Accepted: ann", "result")


def test_a_prompt_whose_time_is_up_gives_way_to_a_new_one(browser, folder, store):
    verifier = Predictable(folder, store, challenge_seconds=2)
    enroll(verifier, "ann")
    with served(verifier) as host:
        visitor = Visitor(*browser, host)
        visitor.start("log-in", "ann")
        assert visitor.result() == "The time is up"
        visitor.choose("Try again")
        visitor.wait(lambda: visitor["prompt"].get_property("textContent") == "3 1 4 0 5 9 2")


def test_a_microphone_that_is_awaited_or_in_use_is_explained(visitor):
    visitor.run(
        "navigator.mediaDevices.getUserMedia = () => new Promise((_, no) => { self.no = no })"
    )
    visitor.start("enroll", "ann")
    visitor.prompt()
    visitor["record"].click()
    assert "Allow it" in visitor["state"].text
    visitor["cancel"].click()
    visitor["record"].click()
    visitor.run("no(new DOMException('', 'NotReadableError'))")
    assert (visitor.result(), visitor.focused()) == ("Cannot record", "record")
    assert "Another app" in visitor["detail"].text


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
