"""Fixtures that take long to build, and that all of pytest-xdist's workers read."""

import os
import pickle
from functools import wraps

import pytest
from filelock import FileLock


def shared_fixture(build):
    """A session fixture that builds in `workspace`. One worker does so, while the others wait."""

    @wraps(build)
    def built_once(workspace, **needed):
        if not (session := os.environ.get("PYTEST_XDIST_TESTRUNUID")):
            return build(workspace, **needed)
        built = workspace / f".{build.__name__}.{session}"
        with FileLock(workspace / f".{build.__name__}.lock"):
            if not built.exists():
                built.write_bytes(pickle.dumps(build(workspace, **needed)))
        return pickle.loads(built.read_bytes())

    return pytest.fixture(built_once, scope="session")
