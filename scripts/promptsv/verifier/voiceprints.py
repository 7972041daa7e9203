"""A voiceprint's stored fields in each format, and the answers that are added to it.

Added answers let it follow a voice to other days. No one can walk it away in small steps: an answer
must pass against the enrollment itself, and all answers together never outweigh the enrollment.
"""

import base64
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from promptsv.speaker.bandwidth import Band
from promptsv.speaker.cohort import COHORT_SIZE
from promptsv.speaker.model import Voice
from promptsv.speaker.speech import Speech
from promptsv.speaker.voiceprint import Voiceprint
from promptsv.verifier.folder import Models
from promptsv.verifier.records import Kind, Records
from promptsv.verifier.results import Verdict
from promptsv.verifier.sealed import checksum

_CLEAR_MARGIN = 0.6  # in deviations of imposters' scores
_FULL_WEIGHT_ANSWERS, _REMEMBERED_ANSWERS = 3, 10


def _encoded(vector: np.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def _decoded(text: str, band: Band, fields: Mapping[str, Any], models: Models) -> np.ndarray:
    """A vector of this record, converted if an earlier voice model of the verifier made it."""
    vector = np.frombuffer(base64.b64decode(text), "<f4")
    if earlier := models.earlier.get(fields["verifier"]):
        (old,), (new,) = (own.bands[band].subsystems.projections for own in (earlier, models.voice))
        return np.append(new(vector[:-1] @ old.inverse), vector[-1]).astype(np.float32)
    return vector


def fields_of(voiceprint: Voiceprint) -> dict[str, Any]:
    def own(voice: Voice) -> dict[str, Any]:
        return {
            "vector": _encoded(voice.vector),
            "cohort_speaker": voice.cohort_speaker,
            "own_llr": None if math.isnan(voice.own_llr) else voice.own_llr,
            "reliability": voice.reliability,
        }

    return {"voices": {band: own(voice) for band, voice in voiceprint.items()}}


def voiceprint_of(fields: Mapping[str, Any], models: Models) -> Voiceprint:
    """Format 1 has one vector, of an unknown band, which serves in each of the verifier's."""
    if fields.get("format") == 1:
        vector = _decoded(fields["vector"], Band.WIDE, fields, models)
        return dict.fromkeys(models.voice.bands, Voice(vector))

    def voice(band: Band, own: Mapping[str, Any]) -> Voice:
        vector = _decoded(own["vector"], band, fields, models)
        own_llr = math.nan if own["own_llr"] is None else own["own_llr"]
        return Voice(vector, own["cohort_speaker"], own_llr, own["reliability"])

    return {Band(band): voice(Band(band), own) for band, own in fields.get("voices", {}).items()}


class Claim:
    """A person's voiceprint, and in a record of its own, the count and mean of added answers."""

    def __init__(self, people: Records, models: Models, typed: str) -> None:
        self._people, self._models, self.name = people, models, people.find(typed)
        fields = people.read(self.name, models.identities)
        self.enrolled, self._enrollment = voiceprint_of(fields, models), checksum(fields)
        self._adaptations = Records(people.store, Kind.ADAPTATION)
        added = self._adaptations.usable(self.name, models.identities)
        answers = added["answers"] if added.get("enrollment") == self._enrollment else {}
        self._answers = {
            band: (own["count"], _decoded(own["mean"], band, added, models))
            for band, own in answers.items()
        }

    def compared_band(self, speech: Speech) -> Band:
        """The narrow band if either side has no other."""
        return speech.band if speech.band in self.enrolled else next(iter(self.enrolled))

    def voice(self, band: Band) -> Voice:
        if band not in self._answers:
            return self.enrolled[band]
        (count, mean), enrolled = self._answers[band], self.enrolled[band]
        both = [enrolled.vector, mean * min(1, count / _FULL_WEIGHT_ANSWERS)]
        return replace(
            enrolled, vector=self._models.voice.bands[band].subsystems.enroll(both).vector
        )

    def add_if_clear(self, speech: Speech, verdict: Verdict) -> None:
        band = self.compared_band(speech)
        model, answer = self._models.voice.bands[band], speech.embedding(band)
        margin = model.score([self.enrolled[band]], [answer]).item() - verdict.voice_threshold
        is_clear = margin >= _CLEAR_MARGIN * model.imposters.moments[1]
        if not (is_clear and verdict.peers >= COHORT_SIZE and self._is_current()):
            return
        count, mean = self._answers.get(band, (0, answer))
        count = min(count + 1, _REMEMBERED_ANSWERS)
        self._answers[band] = count, mean + (answer - mean) / count
        answers = {own: {"count": n, "mean": _encoded(m)} for own, (n, m) in self._answers.items()}
        fields = {"enrollment": self._enrollment, "answers": answers}
        self._adaptations.write(self.name, fields, self._models.identity, replace=True)
        if not self._is_current():
            self._people.store.delete(Kind.ADAPTATION.value, self.name)

    def _is_current(self) -> bool:
        """That it was neither replaced nor deleted meanwhile."""
        return checksum(self._people.usable(self.name, self._models.identities)) == self._enrollment
