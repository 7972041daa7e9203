"""Which datasets get a verifier, and what the job that exports it is told."""

from dataclasses import dataclass

from promptsv.pipeline.plan import Plan
from promptsv.pipeline.view import Told, Wildcards

_SYSTEM = "recommended"
_MODELS = {"speaker": "voice_model", "text": "text_model"}  # by scoring method


@dataclass(frozen=True)
class Exporting:
    plan: Plan

    @property
    def _parts(self) -> dict[str, str]:
        """The name of each part of the system, by its scoring method."""
        systems = self.plan.config["systems"]
        return {systems[part]["scoring"]: part for part in systems[_SYSTEM].get("parts", [])}

    def applies_to(self, dataset: str) -> bool:
        """Trial lists need no prompts for this, but the background needs transcripts."""
        if _SYSTEM not in self.plan.all_systems(dataset) or self._parts.keys() != _MODELS.keys():
            return False
        sources = self.plan.sources
        return any(u.text for u in sources.background_utterances(sources.background_of[dataset]))

    def models(self, w: Wildcards) -> dict[str, list[str]]:
        return {
            name: self.plan.needs(name)[name](
                {"dataset": w["dataset"], "system": self._parts[scoring]}
            )
            for scoring, name in _MODELS.items()
        }

    def front_ends(self, _: Wildcards) -> Told:
        config = self.plan.config
        return {
            scoring: config["front_ends"][config["systems"][part]["front_end"]]
            for scoring, part in self._parts.items()
        }
