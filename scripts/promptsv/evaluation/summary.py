"""What is kept of a scored trial list: small enough that tables and plots cost nothing."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from promptsv.errors import PromptsvError
from promptsv.evaluation.bootstrap import Estimate
from promptsv.evaluation.metrics import Costs, empty_class

ALL = "all"
SUMMARIES = "work/summaries"


@dataclass(frozen=True)
class Curve:
    """A thinned ROC; and the EER and minDCF of the sample, followed by each replicate's."""

    miss: list[float]
    false_accept: list[float]
    eers: list[float]
    min_dcfs: list[float]


@dataclass(frozen=True)
class Result:
    """One system's target trials against one type of non-target trials, in one group.

    `figures` is empty if a class is. Its keys are `eer`, `min_dcf`, `act_dcf`, `cllr`,
    `min_cllr` and, given a threshold, `false_accept` and `false_reject`. Rates are in percent.
    `ignores` is "prompt" or "speaker" if the system takes no notice of all that sets this type
    apart from the targets, so that its figures mean nothing.
    """

    group: str
    type: str
    targets: int
    nontargets: int
    rejected_targets: int
    rejected_nontargets: int
    figures: dict[str, Estimate]
    curve: Curve | None
    ignores: str

    @property
    def note(self) -> str:
        """Why there are no figures worth showing, if there are none."""
        ignoring = self.ignores and f"ignores the {self.ignores}"
        return empty_class(self.targets, self.nontargets) or ignoring


@dataclass(frozen=True)
class RejectionCount:
    type: str
    reason: str
    count: int
    utterances: list[str]  # the first few


@dataclass(frozen=True)
class WorstTrial:
    line: int
    model: str
    utterance: str
    prompt: str
    type: str
    score: float


@dataclass(frozen=True)
class WorstSpeaker:
    speaker: str
    false_rejects: int
    targets: int
    false_accepts: int
    nontargets: int


@dataclass(frozen=True)
class Diagnosis:
    """Where a system errs. Speakers are judged at `threshold`, against trials of `type`."""

    type: str
    threshold: float
    bin_edges: list[float]
    histograms: dict[str, list[int]]  # by trial type, without rejected trials
    speakers: list[WorstSpeaker]
    trials: list[WorstTrial]


@dataclass(frozen=True)
class SystemSummary:
    name: str
    threshold: float | None
    caveat: str
    results: list[Result]
    rejections: list[RejectionCount]
    diagnosis: Diagnosis | None

    @property
    def curves(self) -> dict[str, Curve]:
        """Of all groups together, by non-target type."""
        return {r.type: r.curve for r in self.results if r.group == ALL and r.curve}

    def shown(self, group: str = ALL) -> dict[str, Result]:
        """The results that mean something, by non-target type."""
        return {r.type: r for r in self.results if r.group == group and not r.note}

    def result(self, trial_type: str, group: str = ALL) -> Result:
        return next(r for r in self.results if (r.type, r.group) == (trial_type, group))


@dataclass(frozen=True)
class ListSummary:
    name: str
    trials: int
    types: list[str]  # of non-target trials; none if the list does not give types
    costs: Costs
    systems: list[SystemSummary]

    @property
    def groups(self) -> list[str]:
        """Without the group of all trials."""
        results = (result for system in self.systems for result in system.results)
        return list(dict.fromkeys(result.group for result in results if result.group != ALL))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self, default=vars))

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_text())
        systems = [_system(system) for system in saved["systems"]]
        return cls(**saved | {"costs": Costs(**saved["costs"]), "systems": systems})


def _system(saved: dict[str, Any]) -> SystemSummary:
    for result in saved["results"]:
        result["figures"] = {name: Estimate(**e) for name, e in result["figures"].items()}
        result["curve"] = result["curve"] and Curve(**result["curve"])
    if diagnosis := saved["diagnosis"]:
        diagnosis["speakers"] = [WorstSpeaker(**speaker) for speaker in diagnosis["speakers"]]
        diagnosis["trials"] = [WorstTrial(**trial) for trial in diagnosis["trials"]]
    return SystemSummary(
        saved["name"],
        saved["threshold"],
        saved["caveat"],
        [Result(**result) for result in saved["results"]],
        [RejectionCount(**count) for count in saved["rejections"]],
        Diagnosis(**diagnosis) if diagnosis else None,
    )


def load_summaries(results: Path) -> list[ListSummary]:
    """Of a dataset's results folder."""
    if not (paths := sorted((results / SUMMARIES).glob("*.json"))):
        raise PromptsvError(
            f"{results} holds no metrics. Give the folder that holds a report.html."
        )
    try:
        return list(map(ListSummary.load, paths))
    except (KeyError, TypeError, ValueError):
        raise PromptsvError(
            f"{results / SUMMARIES} is damaged or of another release. Make the results again."
        ) from None
