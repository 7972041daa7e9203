"""From a trial list and its scores to every metric, by system, group and trial type."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from promptsv.base.unscorable import REJECTING_SCORE
from promptsv.data.trials import TrialList, TrialType
from promptsv.evaluation import metrics
from promptsv.evaluation.blindness import ignored_types
from promptsv.evaluation.bootstrap import Bootstrap, Estimate
from promptsv.evaluation.diagnosis import count_rejections, diagnose
from promptsv.evaluation.metrics import Costs, ErrorCurve
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summary import ALL, ListSummary, Result, SystemSummary
from promptsv.scoring.scores import Scores

_CURVE_STEP = 0.05  # in normal deviates


def summarise(
    name: str,
    trials: TrialList,
    speakers: Speakers,
    systems: Iterable[tuple[str, Scores]],
    costs: Costs,
) -> ListSummary:
    """`systems` may be a generator: one system's scores are held at a time."""
    types = [] if trials.type is None else trials.nontarget_types() or [TrialType.NONTARGET]
    is_target, summaries = trials.should_pass(), []
    for system, scores in systems:
        if scores.unscorable.any() and (lowest := scores.score.min()) < REJECTING_SCORE:
            # A fusion with outside scores can go below the rejecting score.
            scores = replace(scores, score=np.where(scores.unscorable, 2 * lowest, scores.score))
        ignored, results = ignored_types(trials, scores), []
        for group, members in _groups(trials):
            bootstrap = Bootstrap(speakers, members, targets := members[is_target[members]])
            for kind in types:
                classes = targets, members[trials.of_type(kind)[members]]
                rejected = [int(np.count_nonzero(scores.unscorable[own])) for own in classes]
                counts = len(targets), len(classes[1]), rejected[0], rejected[1]
                result = Result(group, str(kind), *counts, ignored.get(kind, ""))
                if result.targets and result.nontargets:
                    result = _measured(result, scores, classes, bootstrap, costs)
                results.append(result)
        threshold = None if math.isnan(scores.threshold) else scores.threshold
        errors = count_rejections(trials, scores), diagnose(trials, speakers, scores, ignored)
        summaries.append(SystemSummary(system, threshold, scores.caveat, results, *errors))
    return ListSummary(name, len(trials), list(map(str, types)), costs, summaries, speakers.known)


def _groups(trials: TrialList) -> Iterator[tuple[str, np.ndarray]]:
    yield ALL, np.arange(len(trials), dtype=np.int32)
    for code, group in enumerate(trials.groups or []):
        members = np.flatnonzero(trials.group == code)
        if len(members) and (group != ALL or len(members) < len(trials)):
            # `ALL` is the whole list, so a group of that name needs another.
            yield re.sub(rf"^{ALL}(?=( \(group\))*$)", f"{ALL} (group)", group), members


def _measured(
    result: Result,
    system: Scores,
    classes: tuple[np.ndarray, np.ndarray],
    bootstrap: Bootstrap,
    costs: Costs,
) -> Result:
    """`classes` are the places in the list of its target trials, and of its non-target trials."""
    targets, others = (system.score[own].astype(np.float64) for own in classes)
    fixed = [each for each in (costs.bayes_threshold, system.threshold) if not math.isnan(each)]
    exact = metrics.error_curve(targets, others, *fixed)
    thresholds = np.union1d(_thinned(exact, costs), fixed)

    miss, refused = bootstrap.resample(classes, system.score, thresholds)
    nats = map(bootstrap.mean, classes, (np.logaddexp(0, -targets), np.logaddexp(0, others)))
    dcf = costs.dcf(miss, false_accept := np.subtract(1, refused, out=refused))
    draws = {"eer": 100 * metrics.equal_error_rate(miss, false_accept), "min_dcf": dcf.min(axis=1)}
    values = draws | {
        "act_dcf": dcf[:, np.searchsorted(thresholds, costs.bayes_threshold)],
        "cllr": np.add(*nats) / (2 * math.log(2)),
    }
    if not math.isnan(system.threshold):
        at = np.searchsorted(thresholds, system.threshold)
        values |= {"false_accept": 100 * false_accept[:, at], "false_reject": 100 * miss[:, at]}
    figures = {name: Estimate.of(own) for name, own in values.items()}
    figures["min_cllr"] = Estimate(metrics.min_cllr(exact))
    curve = [false_accept[0].tolist(), miss[0].tolist()]
    return replace(result, figures=figures, draws=draws, curve=curve)


def _thinned(curve: ErrorCurve, costs: Costs) -> np.ndarray:
    """A few hundred thresholds at most, evenly spread along the DET curve while it has errors.

    Those that decide the EER and the costs are among them, so these figures stay exact.
    """
    miss, false_accept = metrics.normal_deviate([curve.miss, curve.false_accept])
    steps = np.diff(np.floor((miss - false_accept) / _CURVE_STEP))
    before_step = np.flatnonzero(steps * curve.false_accept[:-1])
    crossing = np.argmax(curve.miss >= curve.false_accept)
    cheapest = np.argmin(costs.dcf(curve.miss, curve.false_accept))
    kept = np.r_[0, before_step, before_step + 1, crossing - 1, crossing, cheapest, -1]
    return curve.thresholds[kept]
