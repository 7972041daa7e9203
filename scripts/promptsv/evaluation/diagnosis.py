"""Where a system errs, as the rows that the report shows: distributions, the worst, rejections."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from promptsv.base.unscorable import Unscorable
from promptsv.data.trials import TrialList, TrialType
from promptsv.evaluation.metrics import error_curve
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summary import ALL
from promptsv.scoring.scores import Scores

type Row = dict[str, Any]

_BINS, _WORST_SPEAKERS, _WORST_TRIALS_OF_A_TYPE, _NAMED_UTTERANCES = 60, 5, 3, 20


def count_rejections(trials: TrialList, system: Scores) -> list[Row]:
    """By type and reason, with the first few test recordings."""
    rejected, rows = np.flatnonzero(system.unscorable), []
    types = np.full(len(rejected), -1) if trials.type is None else trials.type[rejected]
    reasons = system.unscorable[rejected]
    for kind, reason in sorted(set(zip(types.tolist(), reasons.tolist(), strict=True))):
        tests = trials.utterance[rejected[(types == kind) & (reasons == reason)]]
        names = [trials.utterances[test] for test in np.unique(tests)[:_NAMED_UTTERANCES]]
        row = {"type": ALL if kind < 0 else str(TrialType(kind)), "reason": str(Unscorable(reason))}
        rows.append(row | {"count": len(tests), "utterances": names})
    return rows


def diagnose(
    trials: TrialList, speakers: Speakers, system: Scores, ignored: Container[TrialType]
) -> Row:
    """Empty unless the list has targets, and non-targets of a type that is not `ignored`.

    Speakers are judged at `threshold`, the system's own or its EER's, against trials of `type`.
    """
    types = [kind for kind in trials.nontarget_types() if kind not in ignored]
    is_target, scored, scores = trials.should_pass(), system.unscorable == 0, system.score
    if not (types and is_target.any() and scored.any()):
        return {}
    main_type = TrialType.IMPOSTER_CORRECT if TrialType.IMPOSTER_CORRECT in types else types[0]
    is_nontarget, threshold = trials.of_type(main_type), np.float64(system.threshold)
    if np.isnan(threshold):
        curve = error_curve(scores[is_target], scores[is_nontarget])
        threshold = curve.thresholds[np.argmax(curve.miss >= curve.false_accept)]

    members = {kind: np.flatnonzero(scored & trials.of_type(kind)) for kind in TrialType}
    members = {kind: found for kind, found in members.items() if len(found) and kind not in ignored}
    # Wide enough for the bulk of every type, so that one stray score does not squeeze them.
    ends = np.append([np.quantile(scores[m], [0.002, 0.998]) for m in members.values()], threshold)
    margin = max(0.05 * np.ptp(ends), 1e-6 * np.abs(ends).max(), 1e-9)
    low, high = ends.min() - margin, ends.max() + margin
    edges = np.linspace(low, high, _BINS + 1)
    counts = {k: np.histogram(scores[m].clip(low, high), edges)[0] for k, m in members.items()}
    return {
        "type": str(main_type),
        "threshold": threshold,
        "range": [low, high],
        "histograms": {str(kind): own.tolist() for kind, own in counts.items()},
        "speakers": _worst_speakers(speakers, is_target, is_nontarget, scores >= threshold),
        "trials": [row for own in members.items() for row in _worst_trials(trials, scores, *own)],
    }


def _worst_speakers(
    speakers: Speakers, is_target: np.ndarray, is_nontarget: np.ndarray, accepted: np.ndarray
) -> list[list[Any]]:
    """Those with the highest sum of both error rates: their name, and each rate's two counts."""
    chosen = is_target & ~accepted, is_target, is_nontarget & accepted, is_nontarget
    counts = np.array([np.bincount(speakers.model[c], None, len(speakers.names)) for c in chosen])
    error = (counts[::2] / counts[1::2].clip(1)).sum(axis=0)
    worst = np.argsort(-error, kind="stable")[:_WORST_SPEAKERS]
    return [[speakers.names[at], *counts[:, at].tolist()] for at in worst if error[at] > 0]


def _worst_trials(
    trials: TrialList, scores: np.ndarray, kind: TrialType, members: np.ndarray
) -> Iterator[Row]:
    """Each of another recording, since one bad recording is bad against many models."""
    merit = scores[members] if kind.should_pass else -scores[members]
    for _ in range(_WORST_TRIALS_OF_A_TYPE):
        if np.isfinite(merit.min()):
            trial = members[merit.argmin()]
            row = dict(zip(("model", "utterance", "prompt"), trials.names(trial), strict=True))
            yield row | {
                "line": trials.line(trial),
                "type": str(kind),
                "score": float(scores[trial]),
            }
            merit[trials.utterance[members] == trials.utterance[trial]] = np.inf
