"""Each ready config through the whole workflow. It takes minutes, so `.ci/run configs` runs it."""

import csv
from pathlib import Path

import pytest
import yaml

from harness.files import write_files
from harness.running import snakemake
from promptsv.corpora import importer_and_options
from promptsv.corpora.download import download_corpus
from tests.promptsv.corpora import miniatures

CONFIGS = Path(__file__).parents[3] / "configs"


@pytest.mark.configs
@pytest.mark.parametrize(
    ("configs", "corpora"),
    [
        ("rsr2015-digits", "rsr2015"),
        ("rsr2015-phrases", "rsr2015"),
        ("reddots", "reddots wsj0 rsr2015"),
        ("aishell1", "aishell1"),
        ("aishell1 lattice-paper-sizes", "aishell1"),
        ("common-voice", "common-voice"),
        ("real-speech", "arabic-digits speechocean762 librispeech"),
        ("english", "speechocean762 librispeech"),
    ],
)
def test_a_config_runs_on_miniatures(tmp_path, monkeypatch, configs, corpora):
    monkeypatch.setenv("PROMPTSV_DOWNLOADS", str(tmp_path / "downloads"))
    for corpus in corpora.split():
        files = getattr(miniatures, corpus.replace("-", "_"))()
        importer, options = importer_and_options(corpus, {})
        if hasattr(importer, "archives"):
            addresses = importer.archives(options)
            assert {address.rpartition("/")[2] for address in addresses} == files.keys()
            write_files(tmp_path / "downloads" / corpus, files)
            download_corpus(corpus, dict.fromkeys(addresses))  # a miniature has no published sum
        else:
            write_files(tmp_path, files)
    settings = {}
    for name in configs.split():
        settings |= yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())
    settings.pop("embedding_model", None)  # it would be downloaded
    settings.pop("speaker_model", None)
    if "aishell1" in settings["datasets"]:
        sizes = {"background_speakers": 4, "enrollment_seconds": 3, "test_seconds": 1}
        settings["datasets"]["aishell1"]["options"] = sizes
    if "common-voice" in settings["datasets"]:
        settings["datasets"]["common-voice"]["options"] = {
            "enrollment_seconds": 3,
            "test_seconds": 1,
        }
    snakemake(tmp_path, settings)
    for name, dataset in settings["datasets"].items():
        with (tmp_path / "results" / name / "metrics.tsv").open() as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        measured = {row["system"] for row in rows if 0 <= float(row["eer"]) <= 100}
        assert measured >= set(dataset.get("systems", ["recommended"]))
