"""A run removes or overwrites only what a run made."""

import shutil
import subprocess

from harness.files import write_files
from promptsv.pipeline.publishing import publishing
from promptsv.verifier.folder import Models
from tests.format_sample import SAMPLES
from tests.workflow.project import linked_copy, promptsv_run


def test_a_datasets_own_folder_with_tables_is_refused(datasets, tmp_path):
    study = linked_copy(datasets["digits"], tmp_path / "study")
    write_files(study, {"tables/paper.tex": b"mine", "det/notes.txt": b"mine"})
    before = set(study.rglob("*"))
    refusal = promptsv_run(tmp_path, "study", "--out", ".", status=2).stderr
    assert f"No run made {study}/tables, {study}/det" in refusal
    assert set(study.rglob("*")) == before


def test_files_beside_the_results_outlast_a_rerun(again):
    results = again.folder / "results/digits"
    made = (results / "tables/eer.md").read_bytes()
    own = {"tables/paper.tex": b"1", "det/old/a.png": b"2", "scores/test/colleague.txt": b"3"}
    write_files(results, own | {"tables/eer.md": b"edited"})
    again.run("results/digits/tables", "results/digits/det", "--forcerun", "tabulate")
    expected = own | {"tables/eer.yours-1.md": b"edited", "tables/eer.md": made}
    assert {name: (results / name).read_bytes() for name in expected} == expected


def test_a_score_file_in_the_place_of_a_systems_is_refused(again):
    write_files(again.folder / "results/digits", {"scores/test/separate.txt": b"mine"})
    done = again.run("system-separate", check=False)
    assert done.returncode == 2
    assert "scores/test/separate.txt, and this one would write there" in done.stdout


def test_another_dataset_of_the_same_name_is_refused(again, datasets, finished):
    namesake = linked_copy(datasets["sentences"], again.folder / "other/digits")
    refusal = promptsv_run(again.folder, namesake, "--out", "results", status=2).stderr
    assert f"holds the results of {finished.folder / 'digits'}" in refusal
    assert again.plan("scores") == set()


def test_every_verifier_is_kept_and_a_store_in_it_survives(exported):
    """The verifier in place is of format 1, and has no copy."""
    folder = exported.folder / "results/digits"
    new, old = (Models(f).identity for f in (folder / "verifier", SAMPLES / "1/verifier"))
    for name in ("verifier", "verifiers"):
        shutil.rmtree(folder / name)
    (folder / "verifier").mkdir()
    with publishing(folder / "verifier") as staging:
        shutil.copytree(SAMPLES / "1/verifier", staging, dirs_exist_ok=True)
    exported.plan("verifiers")
    store = shutil.copytree(SAMPLES / "1/store", folder / "verifier/voices")

    exported.run("verifiers")
    subprocess.run(["cp", "-r", folder / "verifier", exported.folder / "copy"], check=True)
    assert Models(exported.folder / "copy").identity == new
    assert not list(folder.rglob("*.yours-*"))

    changes = {
        "front_ends": {"fine": {"cepstra": 50}},
        "datasets": {"digits": {"systems": ["si-alignment"]}},
    }
    output = exported.changed(**changes).run().stdout
    assert "Verifier:" not in output
    assert list(folder.glob("verifier/[!.]*")) == [store]
    assert (store / "ada.voiceprint").read_bytes() == (
        SAMPLES / "1/store/ada.voiceprint"
    ).read_bytes()
    kept = {path.name[:12]: Models(path).identity for path in folder.glob("verifiers/*")}
    assert kept == {old[:12]: old, new[:12]: new}
    assert exported.scores("digits").keys() == {"test/si-alignment", "test/interpolated"}
