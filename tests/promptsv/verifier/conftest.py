import shutil
from unittest.mock import patch

import pytest

from harness.people import People, synthetic
from promptsv import Verifier

REFERENCE_VOICES = range(30, 39)


@pytest.fixture(scope="session")
def folder(results):
    return results / "digits/verifier"


@pytest.fixture(scope="session")
def people(datasets):
    return People(datasets["digits"])


@pytest.fixture(scope="session")
def as_one_person():
    """For enrolling a crowd, in which a tiny model takes some take's channel for a second voice."""
    return lambda: patch("promptsv.verifier.enrolling.second_voice", return_value=[])


@pytest.fixture(scope="session")
def references(folder, as_one_person, tmp_path_factory):
    """A store with enough peers, and no one who can log in. Read only."""
    store = tmp_path_factory.mktemp("references")
    with Verifier(folder, store) as verifier, as_one_person():
        for voice in REFERENCE_VOICES:
            verifier.enroll(f"voice {voice}", synthetic(voice), reference=True)
    return store


@pytest.fixture(scope="session")
def store(folder, people, references, tmp_path_factory):
    """With everybody enrolled too. Read only."""
    store = shutil.copytree(references, tmp_path_factory.mktemp("people") / "store")
    with Verifier(folder, store) as verifier:
        for name in people.names:
            verifier.enroll(name, *people.enrollment(name))
    return store


@pytest.fixture
def verifier(folder, store):
    with Verifier(folder, store) as verifier:
        yield verifier


@pytest.fixture
def own_store(store, tmp_path):
    return shutil.copytree(store, tmp_path / "own")


@pytest.fixture
def full(folder, own_store):
    """A verifier with a copy of that store."""
    with Verifier(folder, own_store) as verifier:
        yield verifier


@pytest.fixture
def empty(folder, tmp_path):
    """A verifier with a store of its own."""
    with Verifier(folder, tmp_path / "store") as verifier:
        yield verifier


@pytest.fixture
def claim(people):
    return people.claims("target-correct")[0]
