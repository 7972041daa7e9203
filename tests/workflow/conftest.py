import pytest

from tests.workflow.project import Project, linked_copy


@pytest.fixture(scope="session")
def finished(workspace, datasets):
    """An undisturbed run of two datasets. A test may plan in it, and puts back what it changes."""
    folder = workspace / "finished"
    for name, dataset in datasets.items():
        if not (folder / name).exists():
            linked_copy(dataset, folder / name)
    project = Project.of(folder, **{name: folder / name for name in datasets})
    project = project.changed(datasets={"sentences": {"systems": ["si-alignment"]}})
    project.run()
    return project


@pytest.fixture
def again(finished, tmp_path):
    """A copy of the finished run of `digits`, which a test may change."""
    return finished.copied(tmp_path).only("digits")
