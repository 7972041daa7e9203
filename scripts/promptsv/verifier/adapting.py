"""Add answers that passed clearly to a voiceprint, so that it follows a voice to other days.

No one can walk a voiceprint away in small steps: an answer must pass against the enrollment
itself to be added, and all answers together never outweigh the enrollment.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from promptsv.errors import PromptsvError
from promptsv.speaker.peers import ENOUGH_PEERS, usual_and_threshold
from promptsv.speaker.speech import Speech
from promptsv.speaker.voiceprint import compared_band
from promptsv.verifier.deciding import Claim
from promptsv.verifier.folder import Models
from promptsv.verifier.records import Kind, Records, checked_name
from promptsv.verifier.results import Verdict
from promptsv.verifier.sealed import checksum
from promptsv.verifier.stores import Store
from promptsv.verifier.voiceprints import decoded, encoded, fields_of, voiceprint_of

_CLEAR_MARGIN = 0.25  # of the distance from a usual imposter's LLR to the threshold
_FULL_WEIGHT_ANSWERS, _REMEMBERED_ANSWERS = 3, 10


@dataclass(frozen=True)
class Claims:
    """Reads a person's voiceprint with what has been added to it, which is a record of its own."""

    models: Models
    store: Store

    def _enrollment(self, name: str) -> dict[str, Any]:
        return Records(self.store).read(name, self.models.identity)

    def _adaptation(self, name: str, enrollment: dict[str, Any]) -> dict[str, Any] | None:
        with suppress(PromptsvError):
            fields = Records(self.store, Kind.ADAPTATION).read(name, self.models.identity)
            if fields["enrollment"] == checksum(enrollment):
                return fields
        return None

    def read(self, name: str) -> Claim:
        enrollment, bands = self._enrollment(name), self.models.voice.bands
        adaptation = self._adaptation(name, enrollment)
        adapted = voiceprint_of(adaptation, bands) if adaptation else {}
        return Claim(checked_name(name), voiceprint_of(enrollment, bands), adapted)

    def adapt(self, claim: Claim, speech: Speech, verdict: Verdict, rate: float) -> None:
        band = compared_band(claim.enrolled, speech.band)
        model, enrolled, row = self.models.voice.bands[band], claim.enrolled[band], speech.row(band)
        usual, threshold = usual_and_threshold(model, rate)
        margin = model.score([enrolled], [row]).item() - verdict.voice_threshold
        if (
            not verdict
            or verdict.peers < ENOUGH_PEERS
            or margin < _CLEAR_MARGIN * (threshold - usual)
        ):
            return
        enrollment = self._enrollment(claim.name)
        now = voiceprint_of(enrollment, self.models.voice.bands).get(band)
        if now is None or now.vector.tobytes() != enrolled.vector.tobytes():
            return  # It was replaced meanwhile.
        answers = (self._adaptation(claim.name, enrollment) or {}).get("answers", {})
        count, mean = 1, row
        if earlier := answers.get(band):
            count = min(earlier["count"] + 1, _REMEMBERED_ANSWERS)
            mean = decoded(earlier["mean"]) * (1 - 1 / count) + row / count
        weighted = mean * min(1, count / _FULL_WEIGHT_ANSWERS)
        vector = model.subsystems.enroll([enrolled.vector, weighted]).vector
        fields = fields_of({**claim.adapted, band: replace(enrolled, vector=vector)}) | {
            "enrollment": checksum(enrollment),
            "answers": answers | {band.value: {"count": count, "mean": encoded(mean)}},
        }
        Records(self.store, Kind.ADAPTATION).write(claim.name, fields, self.models.identity, True)
        if self.store.get(Kind.VOICEPRINT.value, claim.name) is None:  # It was deleted meanwhile.
            self.store.delete(Kind.ADAPTATION.value, claim.name)
