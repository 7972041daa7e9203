"""One trial of a finished run: each system's score, the words, and the audio."""

from pathlib import Path

import numpy as np

from kaldi_local.features import wav_bytes
from promptsv.base.unscorable import Unscorable
from promptsv.data.trials import TrialList, TrialType, parse_type
from promptsv.errors import PromptsvError
from promptsv.evaluation.markup import TextTable, as_text, render_page, score_format
from promptsv.evaluation.report.trial_view import RATE
from promptsv.evaluation.summary import SUMMARIES, ListSummary, SystemSummary
from promptsv.scoring.scores import Scores
from promptsv.steps.run_record import RunRecord

_MOST_LISTED = 20


def explain_trial(
    folder: Path, name: str, line: int | None, model: str | None, test: str | None
) -> str:
    """Prints the scores of the list's one trial that has all that is given, and gives its page."""
    if not (folder / "work/record.json").exists():
        raise PromptsvError(
            f"{folder} holds no finished run with audio. Give a dataset's results, DIR/NAME, "
            "or run the workflow until it has written their report."
        )
    record = RunRecord(folder / "work/record.json")
    if name not in (lists := record.saved["lists"]):
        raise PromptsvError(f"{folder} has no list {name!r}. Use one of {', '.join(lists)}.")
    record.refuse_changes(name)
    trials = TrialList.load(folder / "work/trials" / name / "trials.npz")
    model, test, prompt = trials.names(trial := _find(trials, line, model, test))
    record.refuse_changes(name, recordings := [test, *record.saved["models"][model]])

    kind = None if trials.type is None else TrialType(trials.type[trial])
    caption = f"{name}, line {trials.line(trial)}: model {model}, test {test}"
    caption += f", prompt “{prompt}”" * bool(prompt) + ("" if kind is None else f", {kind}")
    header = ["system", "decision", "score", "threshold", "targets below", "non-targets above"]
    rows = []
    for system in ListSummary.load(folder / SUMMARIES / f"{name}.json").systems:
        scores = Scores.load(folder / "work/scores" / name / f"{system.name}.npz")
        rows.append(_row(system, scores, trials, trial, kind))
    print(as_text(table := TextTable(caption, header, rows)), end="")
    heard = []
    for own, samples in zip(recordings, map(record.audio, recordings), strict=True):
        sound = wav_bytes(samples, RATE) if len(samples) else b""
        heard.append((own, record.saved["recordings"][own], sound))
    (view,) = record.views([test], [prompt])
    return render_page("trial.html", scores=table, view=view, recordings=heard)


def _find(trials: TrialList, line: int | None, model: str | None, test: str | None) -> int:
    matches = np.ones(len(trials), bool) if line is None else trials.lines == line
    for name, column in [(model, trials.columns["model"]), (test, trials.columns["utterance"])]:
        if name is not None:
            matches &= np.equal(column.values, name)[column.codes]
    if not (found := np.flatnonzero(matches).tolist()):
        span = f"{trials.line(0)} to {trials.line(len(trials) - 1):,}"
        raise PromptsvError(f"The list has no such trial. Its trials are on lines {span}.")
    if len(found) > 1:
        lines = (f"\n  {trials.line(t)}  {' '.join(trials.names(t))}" for t in found[:_MOST_LISTED])
        raise PromptsvError(f"{len(found):,} trials match. Give the line of one:{''.join(lines)}")
    return found[0]


def _row(
    system: SystemSummary, scores: Scores, trials: TrialList, trial: int, kind: TrialType | None
) -> list[str]:
    """Non-targets are those of the trial's own type, or for a target those that set the EER."""
    score, threshold = (
        float(scores.score[trial]),
        system.diagnosis.get("threshold", system.threshold),
    )
    decision, ranks = "-", ["-", "-"]
    if scores.unscorable[trial]:
        decision = f"rejects: {Unscorable(scores.unscorable[trial])}"
    elif threshold is not None:
        decision = "accepts" if score >= threshold else "rejects"
    if system.diagnosis and kind is not None:
        against = system.diagnosis["type"] if kind.should_pass else str(kind)
        below = np.mean(scores.score[trials.should_pass()] < score)
        above = np.mean(scores.score[trials.type == parse_type(against)] > score)
        ranks = [f"{below:.1%}", f"{above:.1%}"]
        if ignored := next(result.ignores for result in system.results if result.type == against):
            decision += f" (ignores the {ignored})"
        elif decision.startswith("accepts") != kind.should_pass:
            decision += " (an error)"
    shown = score_format([score, threshold or 0]).format
    at = "-" if threshold is None else "EER: " * (system.threshold is None) + shown(threshold)
    return [system.name, decision, shown(score), at, *ranks]
