"""Fusion and calibration by logistic regression, which never scores a speaker that it has met."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from promptsv.data.trials import TrialList
from promptsv.errors import PromptsvError
from promptsv.evaluation.blindness import ignored_types
from promptsv.evaluation.speakers import Speakers
from promptsv.learning.calibration import Calibration
from promptsv.scoring.scores import Scores

FOLDS = 5
_MOST_OF_A_TYPE = 100_000


@dataclass(frozen=True)
class ScoredList:
    name: str
    trials: TrialList
    speakers: Speakers
    parts: Mapping[str, Scores]

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """[rows, parts]"""
        return np.column_stack([part.score[rows] for part in self.parts.values()]).astype(float)


def fuse(development: ScoredList, wanted: ScoredList) -> tuple[np.ndarray, str]:
    """The log-likelihood ratios of `wanted`'s trials, and a sentence on how they were fitted.

    Speakers of both lists are dealt into folds. The trials of a fold's models are scored by a fit
    that leaves out every trial in which one of its speakers is enrolled or speaks.
    """
    enrolled = {wanted.speakers.names[speaker] for speaker in np.unique(wanted.speakers.model)}
    shared = sorted(enrolled.intersection(development.speakers.names))
    if shared and not (development.speakers.known and wanted.speakers.known):
        raise PromptsvError(
            f"A system that is fitted on {development.name} cannot be reported on {wanted.name}: "
            f"both have {shared[0]!r}, and it takes speakers to cross-validate. Add eval/utt2spk, "
            "or keep the development list in a dataset of its own."
        )
    fold_of = {name: number % FOLDS for number, name in enumerate(shared)}

    def folds(speakers: Speakers) -> np.ndarray:
        return np.array([fold_of.get(name, -1) for name in speakers.names], np.int8)

    own, wanted_fold = folds(development.speakers), folds(wanted.speakers)[wanted.speakers.model]
    model_fold, test_fold = own[development.speakers.model], own[development.speakers.test]
    classes, llrs = _classes(development), np.empty(len(wanted.trials))
    for fold in np.unique(wanted_fold):
        is_allowed = (fold < 0) | ((model_fold != fold) & (test_fold != fold))
        fit = _fit(development, [rows[is_allowed[rows]] for rows in classes])
        rows = np.flatnonzero(wanted_fold == fold)
        llrs[rows] = fit(wanted.scores(rows))
    if shared:
        how = f"cross-validated by speaker in {min(FOLDS, len(shared))} folds"
    else:
        terms = zip(fit.weights, wanted.parts, strict=True)
        how = "as " + " ".join([f"{fit.offset:.4g}", *(f"{w:+.4g} {p}" for w, p in terms)])
    return llrs, f"Fitted on {development.name}, {how}."


def _classes(development: ScoredList) -> list[np.ndarray]:
    """The targets, then each type of non-target that a part can tell from them."""
    trials, parts = development.trials, development.parts.values()
    ignored = set.intersection(*(set(ignored_types(trials, part)) for part in parts))
    types = [trials.of_type(kind) for kind in trials.nontarget_types() if kind not in ignored]
    is_scored = ~np.any([part.unscorable for part in parts], axis=0)
    return [np.flatnonzero(members & is_scored) for members in [trials.should_pass(), *types]]


def _fit(development: ScoredList, classes: list[np.ndarray]) -> Calibration:
    """Each type of non-target weighs the same, or the many easy ones would decide."""
    targets, types = classes[0], [rows for rows in classes[1:] if len(rows)]
    if not (len(targets) and types):
        raise PromptsvError(
            f"{development.name} has no target or no non-target trials to fit a system on, once "
            "the speakers to be scored are left out. Give it trial types, and more speakers."
        )
    rng, count = np.random.default_rng(0), min(max(map(len, types)), _MOST_OF_A_TYPE)
    nontargets = np.concatenate([np.resize(rng.permutation(rows), count) for rows in types])
    speakers = len(np.unique(development.speakers.model[targets]))
    return Calibration.fit(development.scores(targets), development.scores(nontargets), speakers)
