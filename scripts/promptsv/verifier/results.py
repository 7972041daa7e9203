"""What enrolling and verifying return."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    WRONG_VOICE = "wrong voice"
    WRONG_TEXT = "wrong text"
    NO_SPEECH = "no speech"
    TOO_SHORT = "too short"
    CLIPPED = "clipped"
    TOO_NOISY = "too noisy"
    NARROW_BAND = "narrow band"


@dataclass(frozen=True)
class Word:
    """Times are in seconds. `score` is 0 for a perfect match, and falls to -10."""

    word: str
    start: float
    end: float
    score: float


@dataclass(frozen=True)
class Verdict:
    """Scores are natural-log likelihood ratios. A part that could not be scored has -100.

    `score` lies as far above `threshold` as the weaker part lies above its own.
    """

    accepted: bool
    reason: Reason | None
    score: float
    threshold: float
    voice: float
    text: float
    words: tuple[Word, ...]
    voice_threshold: float
    text_threshold: float
    peers: int
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        """So that `if verifier.verify(...)` does not let everybody in."""
        return self.accepted


@dataclass(frozen=True)
class Enrollment:
    """`notes` say what would make a better voiceprint, or a better threshold for it."""

    speech_seconds: float
    notes: tuple[str, ...]
    peers: int


@dataclass(frozen=True)
class Challenge:
    """Show `prompt`, and pass `id` on with the answer. `expires` is a Unix time."""

    id: str
    name: str
    prompt: str
    expires: float
