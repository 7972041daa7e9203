"""A voiceprint's stored fields, in each format."""

import base64
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import Voice
from promptsv.speaker.voiceprint import Voiceprint


def encoded(vector: np.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def decoded(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f4")


def fields_of(voiceprint: Voiceprint) -> dict[str, Any]:
    def own(voice: Voice) -> dict[str, Any]:
        return {
            "vector": encoded(voice.vector),
            "cohort_speaker": voice.cohort_speaker,
            "own_llr": None if math.isnan(voice.own_llr) else voice.own_llr,
            "reliability": voice.reliability,
        }

    return {"voices": {band.value: own(voice) for band, voice in voiceprint.items()}}


def voiceprint_of(fields: Mapping[str, Any], bands: Iterable[Band]) -> Voiceprint:
    """Format 1 has one vector, of an unknown band, which serves in each of the verifier's."""
    if fields["format"] == 1:
        return dict.fromkeys(bands, Voice(decoded(fields["vector"])))

    def voice(own: Mapping[str, Any]) -> Voice:
        own_llr = math.nan if own["own_llr"] is None else own["own_llr"]
        return Voice(decoded(own["vector"]), own["cohort_speaker"], own_llr, own["reliability"])

    return {Band(band): voice(own) for band, own in fields["voices"].items()}
