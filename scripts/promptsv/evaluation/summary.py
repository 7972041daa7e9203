"""What is kept of a scored trial list: small enough that tables and plots cost nothing."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from promptsv.data.trials import TrialType
from promptsv.errors import PromptsvError
from promptsv.evaluation.bootstrap import MIN_SPEAKERS, Estimate
from promptsv.evaluation.metrics import Costs, empty_class

ALL = "all"
SUMMARIES = "work/summaries"
IMPOSTERS, _BOTH_WRONG = str(TrialType.IMPOSTER_CORRECT), str(TrialType.IMPOSTER_WRONG)


@dataclass(frozen=True)
class Result:
    """One system's target trials against one type of non-target trials, in one group.

    `ignores` is "prompt" or "speaker" if the system takes no notice of all that sets this type
    apart from the targets, so that its figures mean nothing. What follows it is empty if a class
    is. `figures` go by their columns in metrics.tsv, and rates among them are in percent.
    """

    group: str
    type: str
    targets: int
    nontargets: int
    rejected_targets: int
    rejected_nontargets: int
    ignores: str
    figures: dict[str, Estimate] = field(default_factory=dict)
    draws: dict[str, np.ndarray] = field(default_factory=dict)  # of `eer` and `min_dcf`, to pair
    curve: list[list[float]] = field(default_factory=list)  # false-accept rates, and miss rates

    @property
    def eer(self) -> float:
        return self.figures["eer"].value

    @property
    def note(self) -> str:
        """Why there are no figures worth showing, if there are none."""
        ignoring = self.ignores and f"ignores the {self.ignores}"
        return empty_class(self.targets, self.nontargets) or ignoring


@dataclass(frozen=True)
class SystemSummary:
    name: str
    threshold: float | None
    caveat: str
    results: list[Result]
    rejections: list[dict[str, Any]]
    diagnosis: dict[str, Any]

    def shown(self, group: str = ALL) -> dict[str, Result]:
        """The results that mean something, by non-target type."""
        return {r.type: r for r in self.results if r.group == group and not r.note}

    @property
    def telling(self) -> dict[str, Result]:
        """Those of the whole list that mean something, and are no copy of another.

        A system that ignores the prompt scores an imposter's wrong words as the right ones.
        """
        shown = self.shown()
        eers = {kind: round(result.eer, 9) for kind, result in shown.items()}
        ignores_prompt = any(result.ignores == "prompt" for result in self.results)
        if ignores_prompt and eers.get(IMPOSTERS) == eers.get(_BOTH_WRONG):
            shown.pop(_BOTH_WRONG, None)
        return shown


@dataclass(frozen=True)
class ListSummary:
    name: str
    trials: int
    types: list[str]  # of non-target trials; none if the list does not give types
    costs: Costs
    systems: list[SystemSummary]
    speakers_known: bool

    @property
    def target_type(self) -> str:
        is_plain = self.types == [str(TrialType.NONTARGET)]
        return str(TrialType.TARGET if is_plain else TrialType.TARGET_CORRECT)

    @property
    def groups(self) -> list[str]:
        """Without the group of all trials."""
        return list(dict.fromkeys(r.group for s in self.systems for r in s.results))[1:]

    @property
    def why_no_intervals(self) -> str:
        """Empty if every figure has one."""
        results = (result for system in self.systems for result in system.results)
        if all(result.figures["eer"].low is not None for result in results if result.figures):
            return ""
        if self.speakers_known:
            return f"Fewer than {MIN_SPEAKERS} target speakers give no interval and no p-value."
        return (
            "Intervals and p-values need the speaker of every model. Give them as --speakers to "
            "`promptsv evaluate`, or as eval/utt2spk in a dataset."
        )

    def save(self, path: Path) -> None:
        """Each object names its class under the empty key. Arrays would be slow as decimals."""

        def fields(own: Any) -> dict[str, Any]:
            if isinstance(own, np.ndarray):
                return {"": "array", "doubles": b64encode(own.tobytes()).decode()}
            return {"": type(own).__name__, **vars(own)}

        path.write_text(json.dumps(self, default=fields))

    @classmethod
    def load(cls, path: Path) -> Self:
        make: Any = {each.__name__: each for each in (cls, SystemSummary, Result, Estimate, Costs)}
        make |= {None: dict, "array": lambda doubles: np.frombuffer(b64decode(doubles))}
        with suppress(KeyError, TypeError, ValueError):
            saved = json.loads(path.read_text(), object_hook=lambda o: make[o.pop("", None)](**o))
            if isinstance(saved, cls):
                return saved
        raise PromptsvError(f"{path} is damaged or of another release. Make the results again.")
