import pytest

from promptsv import Verifier
from tests.people import People


@pytest.fixture(scope="session")
def folder(results):
    return results / "digits/verifier"


@pytest.fixture(scope="session")
def people(datasets):
    return People(datasets["digits"])


@pytest.fixture(scope="session")
def store(folder, people, tmp_path_factory):
    """With everybody enrolled. Read only."""
    store = tmp_path_factory.mktemp("store")
    with Verifier(folder, store) as verifier:
        for name in people.names:
            verifier.enroll(name, *people.enrollment(name))
    return store


@pytest.fixture
def verifier(folder, store):
    with Verifier(folder, store) as verifier:
        yield verifier


@pytest.fixture
def empty(folder, tmp_path):
    """A verifier with a store of its own."""
    with Verifier(folder, tmp_path / "store") as verifier:
        yield verifier
