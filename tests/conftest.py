"""Two tiny generated datasets, and one run of the real workflow on them that many tests read."""

import gc
import os
import sys
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import settings

from harness.running import TINY_DATASETS, TINY_SETTINGS, snakemake
from tests.sharing import shared_fixture

# The markers of the long tests, which have parts of .ci/run to themselves.
PARTS = ("faults", "histories", "browser", "real_speech", "configs")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The tests start Python over a thousand times. Each would compile our modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# Every core has a worker, so a pool of threads in each would only spin.
for _library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{_library}_NUM_THREADS", "1")


def pytest_report_header():
    return f"run only with -m, or by their file's name: {', '.join(PARTS)}"


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The libraries stay to the end, so looking for garbage among them is time lost."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def _is_long(item):
    return any(map(item.get_closest_marker, PARTS))


def _longest_first(items):
    """So that the workers end together, and have other files to do while one trains `results`."""

    def waits(file):
        return any("results" in item.fixturenames for item in file)

    def length(file):
        is_slow = any(item.get_closest_marker("slow") for item in file)
        return is_slow, not waits(file), any(map(_is_long, file)), len(file)

    files = [list(file) for _, file in groupby(items, lambda item: item.path)]
    first = next(filter(waits, files), None)
    files.sort(key=lambda file: (file is first, length(file)), reverse=True)
    return [item for file in files for item in file]


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if _is_long(item) or "workspace" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    if not config.option.markexpr:
        named = {Path(argument.partition("::")[0]).resolve() for argument in config.args}
        left_out = [item for item in items if _is_long(item) and item.path.resolve() not in named]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]
    yield
    items[:] = _longest_first(items)


@pytest.fixture(scope="session")
def workspace(tmp_path_factory, worker_id):
    """Naming a folder in PROMPTSV_TEST_CACHE keeps the datasets and the runs for the next time."""
    own = tmp_path_factory.getbasetemp()
    common = own if worker_id == "master" else own.parent
    folder = Path(os.environ.get("PROMPTSV_TEST_CACHE") or common / "workspace").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def campplus():
    """The speaker embedding of the English verifier. No test downloads it."""
    if not (path := os.environ.get("PROMPTSV_EMBEDDING")):
        pytest.skip("set PROMPTSV_EMBEDDING to CAM++ as an ONNX file")
    return Path(path)


@shared_fixture
def datasets(workspace):
    """Dataset folders by name. Copy one before changing it."""
    from promptsv.corpora import import_corpus

    folders = {name: workspace / "data" / name for name in TINY_DATASETS}
    for name, (corpus, options) in TINY_DATASETS.items():
        if not folders[name].exists():
            import_corpus(corpus, None, folders[name], options)
    return folders


@shared_fixture
def results(workspace, datasets):
    """The results folder of a finished run of both datasets. Read only."""
    entries = {
        name: {"path": str(folder)} | TINY_SETTINGS["datasets"][name]
        for name, folder in datasets.items()
    }
    snakemake(workspace / "run", TINY_SETTINGS | {"datasets": entries}, "all", "kaldi-models")
    return workspace / "run" / "results"


@shared_fixture
def lattice_run(workspace, datasets):
    """The lattice paper's systems on generated Mandarin, and one of them on digits. Read only."""
    from harness.lattice_run import run_lattice_systems

    return run_lattice_systems(workspace, datasets["digits"])


@pytest.fixture(scope="session")
def hmm_runs(datasets, results):
    from harness.hmm_run import HmmRun

    return {name: HmmRun(folder, results / name) for name, folder in datasets.items()}


@shared_fixture
def kaldi_recipe(workspace, datasets, tmp_path_factory):
    """Kaldi's own models of the tiny sentences, as the `Stock` that trained them."""
    from promptsv.data.lexicon_choice import choose_lexicon
    from tests.kaldi_recipe import train_recipe

    lexicon = choose_lexicon(datasets["sentences"] / "lexicon.txt", [])
    folder = tmp_path_factory.mktemp("recipe")
    return train_recipe(folder, datasets["sentences"] / "background", lexicon)
