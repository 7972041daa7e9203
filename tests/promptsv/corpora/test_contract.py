from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from promptsv.cli import app
from promptsv.corpora import import_corpus, importer_and_options
from promptsv.errors import PromptsvError

CONFIGS = sorted((Path(__file__).parents[3] / "configs").glob("*.yaml"))


@pytest.mark.parametrize(
    ("corpus", "source", "options", "message"),
    [
        ("rsr", None, {}, "'rsr' is unknown. Choose from aishell1"),
        ("rsr2015", None, {}, "cannot be downloaded"),
        ("rsr2015", "absent", {}, "absent does not exist"),
        ("rsr2015", ".", {}, "has no sph in it"),
        ("rsr2015", ".", {"prat": 3}, "no option 'prat'. Its options are gender, .*, part"),
        ("rsr2015", ".", {"part": 4}, "Choose from 1, 2, 3, all"),
        ("demo-digits", None, {"seed": -1}, "Give a whole number"),
        ("demo-digits", ".", {}, "Remove its path"),
    ],
)
def test_wrong_requests_name_the_remedy(tmp_path, corpus, source, options, message):
    with pytest.raises(PromptsvError, match=message):
        import_corpus(corpus, source and tmp_path / source, tmp_path / "out", options)


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.name)
def test_ready_configs_give_options_that_their_corpora_take(config):
    for dataset in yaml.safe_load(config.read_text()).get("datasets", {}).values():
        for source in [dataset, *dataset.get("background", [])]:
            if "corpus" in source:
                given = source.get("options", {})
                assert (
                    given.items() <= vars(importer_and_options(source["corpus"], given)[1]).items()
                )


def test_the_import_command_overwrites_nothing_and_leaves_no_half_dataset(tmp_path):
    (tmp_path / "mine").write_text("kept")
    refused = CliRunner().invoke(app, ["import", "demo-digits", "--out", str(tmp_path)])
    assert "not an empty folder" in str(refused.exception)
    failed = CliRunner().invoke(app, ["import", "wsj0", str(tmp_path), "--out", f"{tmp_path}/out"])
    assert "has no tr_s_wv1.ndx" in str(failed.exception)
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("contents", [[], ["mine"]])
def test_a_failed_import_deletes_no_folder_that_was_there(tmp_path, contents):
    (tmp_path / "keep").mkdir()
    for name in contents:
        (tmp_path / "keep" / name).touch()
    out = f"{tmp_path}/new/../keep"
    assert CliRunner().invoke(app, ["import", "wsj0", str(tmp_path), "--out", out]).exception
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["keep", *contents]
