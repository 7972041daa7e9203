"""The login's packages are named in three places. `.ci/check-package` installs them."""

import tomllib

from tests.documented import DOCS, example


def test_the_requirements_agree_with_the_project_and_the_docs():
    lines = (DOCS.parent / "requirements-login.txt").read_text().splitlines()
    required = [line for line in lines if not line.startswith("#")]
    project = tomllib.loads((DOCS.parent / "pyproject.toml").read_text())["project"]
    assert set(required) < set(project["dependencies"])
    documented = example("server.md", "git+URL").splitlines()[0].split()[2:]
    assert documented == [line.partition(">")[0] for line in required]
