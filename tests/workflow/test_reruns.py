"""Each change reruns exactly what depends on it, by Snakemake's own plan."""

import html
import re
import shutil
from itertools import product

import pytest
import yaml

from harness.files import burst, take, write_audio
from promptsv.lexicon.text import DIGIT_NAMES
from tests.workflow.project import QUICK, Project, linked_copy, promptsv_run, replaced

SYSTEMS = {"digits": ["si-alignment", "interpolated"], "sentences": ["si-alignment"]}


def presenting(dataset):
    return {f"{rule} {dataset}" for rule in ("tabulate", "write_report")}


def scoring(dataset, systems=None, name="test"):
    """The systems' scores, and all that follows from them."""
    jobs = {
        f"{rule} {dataset} {name} {system}"
        for rule in ("score", "gather_scores")
        for system in systems or SYSTEMS[dataset]
    }
    return jobs | {f"summarise_list {dataset} {name}"} | presenting(dataset)


def aligning(dataset, name="test"):
    return {f"align {dataset} {name} hmm"} | scoring(dataset, name=name)


def training(dataset):
    jobs = {f"train_hmm {dataset} hmm", f"enroll {dataset} hmm map"}
    decoding = {"decode digits hmm"} if dataset == "digits" else set()
    return jobs | decoding | aligning(dataset)


@pytest.fixture(scope="module")
def settled(finished, datasets, tmp_path_factory):
    """The finished run with datasets of its own. A test puts back what it changes."""
    folder = tmp_path_factory.mktemp("settled")
    paths = {name: {"path": str(linked_copy(datasets[name], folder / name))} for name in datasets}
    project = finished.copied(folder).changed(datasets=paths)
    ran = set(re.findall(r"\] (\w+)", project.run().stdout))
    assert ran == {"check", "write_scp", "write_report", "all"}
    return project


def test_a_second_run_does_nothing_whatever_the_cores(settled):
    before = {path: path.stat().st_mtime_ns for path in settled.folder.glob("results/[!_.]*/**/*")}
    output = settled.run("--cores", "16").stdout
    assert "Nothing to be done" in output
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_a_new_dataset_leaves_the_others_alone_and_shares_their_background(settled):
    entry = {"path": str(settled.folder / "sentences"), "systems": ["si-alignment"]}
    own = {"check sentences", "prepare_trials sentences test", "eval_features sentences paper"}
    own |= {"enroll sentences hmm map", "write_scp sentences"} | aligning("sentences")
    plan = settled.changed(datasets={"third": entry}).plan()
    assert plan == {job.replace("sentences", "third") for job in own}


def test_a_new_list_retrains_nothing(settled):
    trials = settled.folder / "digits/trials"
    with replaced(trials / "new.tsv", (trials / "test.tsv").read_bytes()):
        plan = settled.plan()
    assert plan == {"check digits", "prepare_trials digits new"} | aligning("digits", "new")


def test_a_changed_list_is_scored_again(settled):
    path = settled.folder / "digits/trials/test.tsv"
    with replaced(path, b"".join(path.read_bytes().splitlines(keepends=True)[:-1])):
        plan = settled.plan()
    assert plan == {"check digits", "prepare_trials digits test"} | aligning("digits")


def test_a_list_saved_again_without_a_change_reruns_nothing(settled):
    path = settled.folder / "digits/trials/test.tsv"
    with replaced(path, path.read_bytes()):
        assert settled.plan() == set()


def test_a_new_system_uses_the_alignments_that_are_there(settled):
    systems = {"even": {"scoring": "interpolated", "model": "hmm", "adaptation": "map"}}
    datasets = {"digits": {"systems": [*SYSTEMS["digits"], "even"]}}
    assert settled.changed(systems=systems, datasets=datasets).plan() == scoring("digits", ["even"])


def test_tau_enrolls_and_scores_again_but_aligns_nothing(settled):
    plan = settled.changed(adaptations={"map": {"tau": 5}}).plan()
    assert plan == {job for d in SYSTEMS for job in {f"enroll {d} hmm map"} | scoring(d)}


def test_a_changed_lexicon_retrains_but_extracts_no_features(settled):
    path = settled.folder / "sentences/lexicon.txt"
    with replaced(path, path.read_bytes() + b"the DH AA\n"):
        plan = settled.plan()
    assert plan == {"check sentences", "lexicon sentences"} | training("sentences")


def test_a_dataset_with_another_lexicon_shares_the_backgrounds_features(again, finished, tmp_path):
    dataset = finished.folder / "sentences"
    (lexicon := tmp_path / "other.txt").write_text(
        f"{(dataset / 'lexicon.txt').read_text()}the DH AA"
    )
    other = {"path": str(dataset), "lexicon": str(lexicon), "systems": ["si-alignment"]}
    rules = {
        job.split()[0] for job in again.changed(datasets={"other": other}).plan("dataset-other")
    }
    assert {"lexicon", "train_hmm"} <= rules
    assert "background_features" not in rules


def test_a_plot_setting_only_redraws(settled):
    plan = settled.changed(plots={"max_percent": 40}).plan()
    assert plan == {f"write_report {dataset}" for dataset in SYSTEMS}


@pytest.mark.parametrize(
    ("recording", "first_jobs", "then"),
    [
        (
            "s12-t0",
            {"eval_features digits paper", "enroll digits hmm map", "decode digits hmm"},
            {"write_scp digits"} | aligning("digits"),
        ),
        (
            "s00-b0",
            {"background_features digits paper"},
            training("digits"),
        ),
    ],
    ids=["test", "background"],
)
def test_audio_replaced_under_the_same_name(settled, recording, first_jobs, then):
    path = settled.folder / f"digits/wav/{recording}.wav"
    with replaced(path, path.read_bytes()[:-2] + b"\x01\x02"):
        assert settled.plan() == {"check digits"} | first_jobs | then


def test_code_counts_but_not_its_comments_or_its_place(settled, checkout):
    moved, append = checkout
    append("kaldi_local/runner.py", "# A comment.")
    append("scripts/promptsv/systems/interpolated.py", "CHANGED = True")
    assert settled.plan(*moved) == scoring("digits") | scoring("sentences")

    append("kaldi_local/seeding.py", "CHANGED = True")
    assert settled.plan(*moved) >= training("digits") | training("sentences")


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("dataset-sentences", {"enroll sentences hmm map"} | scoring("sentences")),
        ("models", {"enroll digits hmm map", "enroll sentences hmm map"}),
    ],
)
def test_a_target_limits_the_run(settled, target, expected):
    assert settled.changed(adaptations={"map": {"tau": 5}}).plan(target) == expected


def test_targets_for_one_system_and_for_the_plots(settled):
    changed = settled.changed(
        systems={"si-alignment": {"keep_silence": True}}, plots={"max_percent": 40}
    )
    rules = ("score", "gather_scores")
    expected = {f"{rule} {dataset} test si-alignment" for rule in rules for dataset in SYSTEMS}
    assert changed.plan("system-si-alignment") == expected
    plan = settled.changed(plots={"max_percent": 40}).plan("plots")
    assert plan == {"write_report digits", "write_report sentences"}


def test_what_was_dropped_stays_only_while_it_is_up_to_date(again, finished, datasets, tmp_path):
    """Nothing that the dropped system came from is made again, so no file's time tells."""
    undisturbed = finished.scores("digits")
    dataset = linked_copy(datasets["digits"], tmp_path / "copy")
    project = again.changed(datasets={"digits": {"path": str(dataset)}})
    light = {"light": {"scoring": "si-alignment", "model": "hmm", "adaptation": "light"}}
    project = project.changed(systems=light, adaptations={"light": {"tau": 2}})
    with replaced(dataset / "trials/gone.tsv", (dataset / "trials/test.tsv").read_bytes()):
        project.changed(default_systems=["light"]).run("scores")
    assert project.scores("digits").keys() == {*undisturbed, "test/light", "gone/light"}

    output = project.changed(adaptations={"light": {"tau": 3}}).run().stdout
    assert project.scores("digits") == undisturbed
    assert "scores/test/light.txt, which is out of date" in output
    shown = (tmp_path / "results/digits/metrics.tsv").read_text()
    assert shown == (finished.folder / "results/digits/metrics.tsv").read_text()


def test_a_dropped_fusion_goes_when_the_code_of_a_part_changes(again, checkout):
    moved, append = checkout
    fusion = {"scoring": "fusion", "parts": ["si-alignment", "interpolated"]}
    project = again.changed(systems={"both": fusion})
    project.run(*moved, "system-both")
    append("scripts/promptsv/systems/interpolated.py", "CHANGED = True")
    assert "both.txt, which is out of date" in project.run(*moved, "scores").stdout


def test_dropping_a_system_or_a_list_alone_scores_nothing(settled):
    plan = settled.changed(datasets={"digits": {"systems": ["interpolated"]}}).plan()
    assert plan == {"summarise_list digits test"} | presenting("digits")


@pytest.mark.slow
def test_a_corpus_is_imported_again_for_its_audio(tmp_path):
    """This importer joins recordings, so its dataset never names the one that is replaced."""
    corpus = tmp_path / "corpus"
    for word, speaker, number in product(DIGIT_NAMES, (1, 2), range(1, 11)):
        write_audio(corpus / f"{word}/{speaker:08}_NO_{number:02}.wav", take(0.1))
    entry = {"corpus": "arabic-digits", "path": str(corpus), "options": {"task": "passphrases"}}
    project = Project(tmp_path, QUICK | {"datasets": {"arabic": entry}})
    project.run("results/arabic/work/trials/clean")  # a file, before its corpus is imported
    (corpus / "six/00000002_NO_04.wav").chmod(0o600)
    assert project.plan("checks") == set()
    write_audio(corpus / "six/00000002_NO_04.wav", burst(0.2))
    assert "import_corpus" in {job.split()[0] for job in project.plan("checks")}


def test_a_copy_of_a_dataset_with_other_times_and_modes_retrains_nothing(again, datasets, tmp_path):
    copy = shutil.copytree(datasets["digits"], tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "wav/s00-b0.wav").chmod(0o400)
    plan = again.changed(datasets={"digits": {"path": str(copy)}}).plan()
    assert plan == {"check digits", "write_report digits", "write_scp digits"}


def test_a_lexicon_that_is_changed_after_a_move_extracts_no_features(finished, datasets, tmp_path):
    moved = linked_copy(datasets["sentences"], tmp_path / "moved")
    project = finished.copied(tmp_path).only("sentences")
    project = project.changed(datasets={"sentences": {"path": str(moved)}})
    project.run("checks")
    with (moved / "lexicon.txt").open("a") as lexicon:
        lexicon.write("the DH AA\n")
    first_jobs = {"check sentences", "lexicon sentences", "write_scp sentences"}
    assert project.plan() == first_jobs | training("sentences")


def test_an_edited_copy_leaves_the_originals_background_alone(again, datasets, tmp_path):
    copy = linked_copy(datasets["digits"], tmp_path / "copy")
    project = again.changed(datasets={"copy": {"path": str(copy)}})
    project.run("checks")
    path = copy / "wav/s00-b0.wav"
    with replaced(path, path.read_bytes()[:-2] + b"\x01\x02"):
        rules = {job.split()[0] for job in project.plan("dataset-copy")}
        project.run("features")
        assert "train_hmm" in rules
        assert project.plan("dataset-digits") == {"write_scp digits"}


def test_promptsv_run_and_snakemake_share_their_records(again, finished):
    done = promptsv_run(again.folder, finished.folder / "digits", "--out", "results")
    assert re.findall(r"\] (\w+)", done.stderr) == ["write_scp", "all"]  # The results are a copy.


def test_files_whose_records_are_lost_are_not_trusted(again):
    shutil.rmtree(again.folder / "results/.snakemake")
    assert again.plan() >= training("digits") | {"background_features digits paper"}


def test_the_config_in_the_report_reproduces_the_run(again):
    page = html.unescape((again.folder / "results/digits/report.html").read_text())
    (text,) = [
        block for block in re.findall(r"<pre[^>]*>(.*?)</pre>", page, re.S) if "shards" in block
    ]
    assert Project(again.folder, yaml.safe_load(text)).plan() == {"write_scp digits"}


def test_a_run_ends_well_if_recommended_has_no_part_for_the_text(again):
    project = again.changed(systems={"recommended": {"parts": ["speaker"]}}, plots={"dpi": 31})
    output = project.run().stdout
    assert "Report:" in output
    assert "Verifier:" not in output
