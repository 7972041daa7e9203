import os
import random
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from promptsv.verifier.store import Store

from promptsv import AlreadyEnrolled, NotEnrolled, PromptsvError

VECTOR = np.arange(8, dtype=np.float32) / 3


@pytest.fixture
def voices(tmp_path):
    store = Store(tmp_path / "store")
    store.write("ada", VECTOR, "this", replace=False)
    return store


def test_files_are_private_whatever_the_umask(tmp_path):
    umask = os.umask(0)
    try:
        Store(tmp_path / "store").write("ada", VECTOR, "this", replace=False)
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")] == [0o700, 0o600]


@pytest.mark.parametrize(
    "name", ["", "..", "../ada", "/ada", "a/b", "a\\b", ".ada", "a\0", "a\nb", "ada ", "é" * 101, 7]
)
def test_a_name_that_is_no_plain_file_name_is_refused(voices, name):
    for use in (
        lambda: voices.write(name, VECTOR, "this", replace=True),
        lambda: voices.read(name, "this"),
        lambda: voices.delete(name),
    ):
        with pytest.raises(PromptsvError, match="cannot be a name"):
            use()


@given(st.text() | st.text("./*[a~ |-"))
def test_any_name_is_refused_or_stays_in_the_store(tmp_path_factory, name):
    parent = tmp_path_factory.mktemp("names")
    store = Store(parent / "store")
    try:
        store.write(name, VECTOR, "this", replace=False)
    except PromptsvError:
        assert not list(parent.iterdir())
    else:
        assert [path.parent for path in parent.rglob("*")] == [parent, store.folder]
        (listed,) = store.names()
        assert np.array_equal(store.read(listed, "this"), VECTOR)
        store.delete(name)
        assert not list(store.folder.iterdir())


def test_an_accent_may_be_typed_either_way(voices):
    voices.write("Zoe\u0308", VECTOR, "this", replace=False)
    with pytest.raises(AlreadyEnrolled):
        voices.write("Zo\u00eb", VECTOR, "this", replace=False)


def test_of_several_writers_one_wins(voices):
    def write(number):
        with suppress(AlreadyEnrolled):
            voices.write("bob", VECTOR + number, "this", replace=False)
            return number

    with ThreadPoolExecutor(8) as pool:
        (winner,) = filter(None, pool.map(write, range(1, 17)))
    assert np.array_equal(voices.read("bob", "this"), VECTOR + winner)


def test_a_kill_while_writing_keeps_the_old_voiceprint_and_deleting_leaves_nothing(voices):
    script = """
import os, pathlib, signal, sys, numpy
from promptsv.verifier.store import Store
os.fsync = lambda _: signal.raise_signal(signal.SIGKILL)
Store(pathlib.Path(sys.argv[1])).write("ada", numpy.ones(8), "this", replace=True)
"""
    assert subprocess.run([sys.executable, "-c", script, voices.folder]).returncode == -9
    assert [stat.S_IMODE(path.stat().st_mode) for path in voices.folder.iterdir()] == [0o600] * 2
    assert voices.names() == ["ada"]
    assert np.array_equal(voices.read("ada", "this"), VECTOR)
    voices.delete("ada")
    assert not list(voices.folder.iterdir())
    with pytest.raises(NotEnrolled):
        voices.delete("ada")


def test_no_damage_gives_another_vector(voices):
    path, rng = voices.folder / "ada.voiceprint", random.Random(0)
    whole = path.read_bytes()
    damaged = [whole[:n] for n in range(len(whole) - 1)] + [b"[]", b"7", b"[" * 100_000]
    for n, byte in enumerate(whole):
        damaged.append(whole[:n] + bytes([byte ^ 1 << rng.randrange(8)]) + whole[n + 1 :])
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(PromptsvError, match=r"is damaged|has format"):
            voices.read("ada", "this")


def test_another_verifiers_or_another_persons_voiceprint_is_refused(voices):
    with pytest.raises(PromptsvError, match="made by another verifier"):
        voices.read("ada", "that")
    (voices.folder / "ada.voiceprint").rename(voices.folder / "bob.voiceprint")
    with pytest.raises(PromptsvError, match="not the voiceprint of 'bob'"):
        voices.read("bob", "this")
