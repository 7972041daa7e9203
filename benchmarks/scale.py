"""A list of RedDots' size, and how time grows with the background, the tests and the trials."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import job_records, print_costs, run_seconds
from harness.files import write_trials
from promptsv.corpora.writing import trials_path, write_data_dir, write_enrollments
from promptsv.data.dataset import read_data_dir, read_enrollments, trial_lists
from promptsv.data.trials import TrialList, TrialType, read_trials

REDDOTS_TRIALS, ALIGNMENTS = 5_400_000, 50_000


def _write_grid(source, dataset, tests_share, prompts_share):
    """Each test under many prompts, the first of them its own, against most of the models."""
    trials, rng = read_trials(next(iter(trial_lists(source).values()))), np.random.default_rng(0)
    utterances = {u.id: u for u in read_data_dir(source / "eval")}
    enrollments = read_enrollments(source)
    right = trials.of_type(TrialType.TARGET_CORRECT)
    own_prompt = dict(zip(trials.utterance[right], trials.prompt[right], strict=True))
    prompts_each = round(ALIGNMENTS / len(own_prompt) * prompts_share + 0.5)
    tests = list(own_prompt)[:: round(1 / tests_share)]
    others = [np.delete(np.arange(len(trials.prompts)), own_prompt[test]) for test in tests]
    prompts = np.array(
        [
            [own_prompt[test], *rng.permutation(rest)[: prompts_each - 1]]
            for test, rest in zip(tests, others, strict=True)
        ]
    )
    names = [trials.utterances[n] for n in tests]
    enrolled = np.array([[name in enrollments[m] for m in trials.models] for name in names])
    count = min((~enrolled).sum(axis=1).min(), REDDOTS_TRIALS // ALIGNMENTS)
    test, place, rank = np.indices((len(tests), prompts_each, count), np.int32).reshape(3, -1)
    model = np.argsort(enrolled, axis=1, kind="stable").astype(np.int32)[test, rank]
    speakers = [utterances[enrollments[name][0]].speaker for name in trials.models]
    same = np.array([[utterances[name].speaker == s for s in speakers] for name in names])
    types = [
        [TrialType.IMPOSTER_WRONG, TrialType.IMPOSTER_CORRECT],
        [TrialType.TARGET_WRONG, TrialType.TARGET_CORRECT],
    ]
    grid = TrialList(
        trials.models,
        names,
        model,
        test,
        prompts=trials.prompts,
        prompt=prompts[test, place],
        type=np.array(types, np.int8)[1 * same[test, model], 1 * (place == 0)],
    )
    used = {*names, *(name for own in enrollments.values() for name in own)}
    write_data_dir(dataset / "eval", [utterances[name] for name in sorted(used)], {})
    write_enrollments(dataset, enrollments)
    write_trials(trials_path(dataset, "grid"), grid)
    return len(grid), prompts.size


def _scored(source, folder, name, tests_share=1, prompts_share=1):
    """From trained models to metrics. The models are those that `folder` has for `source`."""
    with tempfile.TemporaryDirectory() as dataset:
        trials, alignments = _write_grid(source, Path(dataset), tests_share, prompts_share)
        entry = {
            "path": dataset,
            "background": [{"path": str(source)}],
            "systems": ["si-alignment"],
        }
        settings, results = {"datasets": {name: entry}}, folder / "results" / name
        run_seconds(folder, settings, "models")
        seconds = run_seconds(folder, settings, "metrics")
    peak = max(job["peak_megabytes"] for job in job_records(results))

    def size(pattern):
        return sum(path.stat().st_size for path in results.glob(pattern) if path.is_file())

    print(
        f"{trials:,} trials over {alignments:,} alignments: {seconds:.0f} s, {peak:.0f} MB a job; "
        f"on disk {size('work/alignments/**/*') / alignments:.0f} bytes an alignment, "
        f"{(size('**/*scores/**/*.*') + size('work/trials/**/*')) / trials:.0f} bytes a trial",
        flush=True,
    )
    if tests_share == prompts_share:
        print_costs(results)
    shutil.rmtree(results)
    return seconds


def _background_seconds(folder):
    steps = "background_features", "train_hmm"
    return sum(job["cpu_seconds"] for job in job_records(folder) if job["step"] in steps)


def main(run, folder):
    """`folder` holds `run`, which `whole_runs.hmm_paper` made."""
    whole = _scored(run.dataset, folder, "reddots-size")
    for what, shares in (("tests", (0.1, 1)), ("trials", (1, 0.1))):
        ratio = whole / _scored(run.dataset, folder, f"fewer-{what}", *shares)
        print(f"ten times the {what}: {ratio:.1f}x the time")
    with tempfile.TemporaryDirectory() as scratch:
        tenth = Path(scratch)
        write_data_dir(tenth / "background", read_data_dir(run.dataset / "background")[::10], {})
        entry = {"path": str(run.dataset), "background": [{"path": scratch}]}
        entry |= {"systems": ["si-alignment"], "lexicon": str(run.dataset / "lexicon.txt")}
        run_seconds(tenth, {"datasets": {"tenth": entry}}, "models")
        ratio = _background_seconds(run.models.parent) / _background_seconds(tenth)
    print(f"ten times the background: {ratio:.1f}x the CPU time of features and training")
