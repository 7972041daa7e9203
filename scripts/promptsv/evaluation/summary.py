"""What is kept of a scored trial list: small enough that tables and plots cost nothing."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from promptsv.evaluation.bootstrap import Estimate
from promptsv.evaluation.metrics import Costs, empty_class

ALL = "all"


@dataclass(frozen=True)
class Result:
    """One system's target trials against one type of non-target trials, in one group.

    `figures` is empty if a class is. Its keys are `eer`, `min_dcf`, `act_dcf`, `cllr`,
    `min_cllr` and, given a threshold, `false_accept` and `false_reject`. Rates are in percent.
    """

    group: str
    type: str
    targets: int
    nontargets: int
    rejected_targets: int
    rejected_nontargets: int
    figures: dict[str, Estimate]

    @property
    def note(self) -> str:
        return empty_class(self.targets, self.nontargets)


@dataclass(frozen=True)
class Curve:
    """A thinned ROC of all groups together, and the EER of the sample and of each replicate."""

    miss: list[float]
    false_accept: list[float]
    eers: list[float]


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
    results: list[Result]
    curves: dict[str, Curve]  # by non-target type
    rejections: list[RejectionCount]
    diagnosis: Diagnosis | None

    def result(self, trial_type: str, group: str = ALL) -> Result:
        return next(r for r in self.results if (r.type, r.group) == (trial_type, group))


@dataclass(frozen=True)
class ListSummary:
    name: str
    trials: int
    types: list[str]  # of non-target trials; none if the list does not give types
    costs: Costs
    systems: list[SystemSummary]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_text())
        systems = [_system(system) for system in saved["systems"]]
        return cls(**saved | {"costs": Costs(**saved["costs"]), "systems": systems})


def _system(saved: dict[str, Any]) -> SystemSummary:
    for result in saved["results"]:
        result["figures"] = {name: Estimate(**e) for name, e in result["figures"].items()}
    if diagnosis := saved["diagnosis"]:
        diagnosis["speakers"] = [WorstSpeaker(**speaker) for speaker in diagnosis["speakers"]]
        diagnosis["trials"] = [WorstTrial(**trial) for trial in diagnosis["trials"]]
    return SystemSummary(
        saved["name"],
        saved["threshold"],
        [Result(**result) for result in saved["results"]],
        {name: Curve(**curve) for name, curve in saved["curves"].items()},
        [RejectionCount(**count) for count in saved["rejections"]],
        Diagnosis(**diagnosis) if diagnosis else None,
    )
