"""After any fault, the same command finishes with the scores of an undisturbed run."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.workflow.project import Project, linked_copy, replaced, scores_in

pytestmark = pytest.mark.faults
_POLL_SECONDS = 0.01


@pytest.fixture
def project(datasets, tmp_path):
    return Project.of(tmp_path, digits=datasets["digits"])


def kaldi_process(run, name):
    """Wait until the run has started this program."""
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for process in run.children(recursive=True):
                if process.name() == name:
                    return process
        time.sleep(_POLL_SECONDS)
    pytest.fail(f"The run ended without {name}:\n{run.stdout.read()}")


def test_the_run_is_killed_in_every_stage(project, finished, tmp_path, monkeypatch):
    (hits := tmp_path / "hits").mkdir()
    shutil.copy(Path(__file__).with_name("killing.py"), tmp_path / "sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    while True:
        with project.started() as run:
            output = run.communicate()[0]
        if run.returncode != -signal.SIGKILL:
            break
    assert run.returncode == 0, output

    stages = {path.name for path in hits.iterdir()}
    assert stages >= {"check", "features", "models", "speakers", "alignments", "decodings"}
    assert stages >= {"shard-scores", "scores", "summaries", "report"}
    assert project.scores("digits") == finished.scores("digits")
    assert not list(project.folder.rglob(".partial.*"))


def test_lists_that_are_edited_during_a_run_do_not_reach_it(datasets, finished, tmp_path):
    """One more recording, which sorts first, would give every other one a new number."""
    dataset = linked_copy(datasets["digits"], tmp_path / "digits")
    project = Project.of(tmp_path, digits=dataset)
    with project.started("system-si-alignment") as run:
        kaldi_process(run, "compute-mfcc-feats")
        for name in ("background/wav.scp", "eval/wav.scp"):
            (dataset / name).write_text("a wav/s00-b0.wav\n" + (dataset / name).read_text())
        output = run.communicate()[0]
    assert run.returncode == 0, output
    scores = project.scores("digits")
    assert scores == {"test/si-alignment": finished.scores("digits")["test/si-alignment"]}


def test_audio_that_is_replaced_during_a_run_stops_it(datasets, tmp_path):
    dataset = linked_copy(datasets["digits"], tmp_path / "digits")
    with Project.of(tmp_path, digits=dataset).started("features") as run:
        assert any("check digits" in line for line in run.stdout)
        with replaced(dataset / "wav/s12-t0.wav", (dataset / "wav/s13-t0.wav").read_bytes()):
            output = run.stdout.read()
    assert "was changed during the run" in output
    assert not list(tmp_path.glob("results/digits/work/features/*/*"))


@pytest.mark.parametrize("rule", ["enroll_voices", "extract_embeddings"])
def test_so_does_audio_that_is_replaced_after_its_features_were_made(exported, datasets, rule):
    dataset = linked_copy(datasets["digits"], exported.folder / "copy")
    project = exported.changed(datasets={"digits": {"path": str(dataset)}})
    path = dataset / "wav/s12-t0.wav"
    with project.started("system-speaker", "--forcerun", rule) as run:
        assert any("check digits" in line for line in run.stdout)
        with replaced(path, path.read_bytes()[:-2] + b"\x01\x02"):
            output = run.stdout.read()
    assert re.search(f"{rule} .* failed", output)
    assert "was changed during the run" in output


def test_kaldi_is_killed_and_then_fails_by_itself(project, finished):
    with project.started("scores") as run:
        kaldi_process(run, "align-compiled-mapped").kill()
        output = run.communicate()[0]
    assert run.returncode != 0
    assert "align-compiled-mapped failed (Killed)" in output
    assert "Traceback" not in output

    project.run("scores")
    assert project.scores("digits") == finished.scores("digits")

    (tree,) = project.folder.glob("results/_shared/backgrounds/*/*/models/hmm/tree")
    made = tree.stat()
    os.truncate(tree, 10)
    os.utime(tree, ns=(made.st_atime_ns, made.st_mtime_ns))
    failed = project.run("scores", "--forcerun", "decode", check=False)
    assert failed.returncode != 0
    kaldis_line = re.search(r"ERROR.*", failed.stdout)[0]
    assert kaldis_line in Path(re.search(r"The log is (.*)", failed.stdout)[1]).read_text()
    assert not list(project.folder.glob("results/digits/work/decodings/hmm/*"))


def test_a_second_run_waits_and_then_stops_the_jobs_that_the_first_left(project, finished):
    """The first run has another model size, which must not end up in the second one's results."""
    other = project.changed(models={"hmm": {"monophone_iterations": 200}})
    with other.started("scores") as first:
        kaldi_process(first, "align-compiled-mapped")
        with project.started("scores") as second:
            assert any("Waiting for another run" in line for line in second.stdout)
            first.kill()
            assert "Stopping the jobs of an earlier run" in second.stdout.read()
    assert second.returncode == 0
    assert project.scores("digits") == finished.scores("digits")


def test_the_disk_fills_again_and_again(project, finished, tmp_path):
    """Snakemake's own records are on the small disk too."""
    private = ["unshare", "--map-root-user", "--mount"]
    try:
        subprocess.run([*private, "mount", "-t", "tmpfs", "disk", tmp_path], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("a small disk needs Linux's user and mount namespaces")
    script = f"""
        set -e
        mkdir disk; mount -t tmpfs disk disk; cp settings.yaml disk; cd disk
        for size in 40k 1m 3m 100m; do
            mount -o remount,size=$size .
            {shlex.join(project.command("scores"))} >../$size.out 2>&1 && break
        done
        cp -r results ..
    """
    subprocess.run([*private, "bash", "-c", script], cwd=tmp_path, check=True)

    assert scores_in(tmp_path / "results/digits") == finished.scores("digits")
    failures = [text for path in tmp_path.glob("*.out") if "error" in (text := path.read_text())]
    assert len(failures) >= 2
    for output in failures:
        assert "No space left on device" in output
        assert "Traceback" not in output
