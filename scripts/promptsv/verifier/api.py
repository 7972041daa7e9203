"""The verifier's Python interface."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, Self

from kaldi_local.errors import KaldiError
from kaldi_local.session import SessionPool
from promptsv.audio.clip import AudioError
from promptsv.audio.confined import close_decoder
from promptsv.audio.given import Audio, recordings_in, samples_of
from promptsv.base.limits import MAX_PROMPT_WORDS, MAX_SECONDS, MAX_TRANSCRIPT_WORDS
from promptsv.errors import PromptsvError
from promptsv.learning.calibration import Threshold
from promptsv.speaker.model import speech_seconds
from promptsv.text.alignment import ACOUSTIC_SCALE
from promptsv.verifier import ENGLISH, FALSE_ACCEPT_RATE
from promptsv.verifier.analysis import Analysis, check_text
from promptsv.verifier.blas import one_blas_thread
from promptsv.verifier.challenges import Challenges
from promptsv.verifier.cohorts import Cohorts
from promptsv.verifier.deciding import background_threshold, cohort_notes, decide, unscored
from promptsv.verifier.enrolling import check_recording, checked_voiceprint
from promptsv.verifier.errors import BadInput
from promptsv.verifier.folder import Models
from promptsv.verifier.prompts import draw_prompt, prompt_choices
from promptsv.verifier.records import Records
from promptsv.verifier.results import Challenge, Enrollment, Verdict
from promptsv.verifier.stores import Store, open_store
from promptsv.verifier.voiceprints import Claim, fields_of

MOST_ANSWER_SECONDS = 120
_VOICE_SECONDS = 30  # More of an answer tells nothing new, and an embedding would take seconds.
_MOST_ATTEMPTS = 100

type _Path = str | os.PathLike[str]


class Verifier:
    """Enrolls and verifies people. Threads and forked processes may share one.

    folder: the `verifier/` that the workflow made
    store: a folder or an SQLite file, which the first enrollment makes, or a `Store`
    embedding_model: the ONNX file, for a verifier that does not hold its own
    false_accept_rate: the share of imposters, and of wrong prompts, that may be accepted
    timeout: the seconds after which a Kaldi program counts as hung; None for no limit
    challenge_seconds: for how long a challenge can be answered
    attempts, lockout_seconds: how many challenges a name may fail within that time

    Audio is a path, a file's bytes, an open file, or samples with their rate. Failures raise
    `PromptsvError`.
    """

    def __init__(
        self,
        folder: _Path,
        store: _Path | Store,
        *,
        embedding_model: _Path | None = None,
        false_accept_rate: float = FALSE_ACCEPT_RATE,
        timeout: float | None = 10,
        challenge_seconds: float = 120,
        attempts: int = 5,
        lockout_seconds: float = 900,
    ) -> None:
        if not isinstance(folder, str | os.PathLike):
            raise PromptsvError(f"A verifier cannot be {folder!r:.60}. Pass a path.")
        self._store, self._rate = open_store(store), false_accept_rate
        self._people = Records(self._store)
        self._challenges = Challenges(
            self._store,
            _positive("challenge_seconds", challenge_seconds),
            math.ceil(_positive("attempts", attempts, _MOST_ATTEMPTS)),
            _positive("lockout_seconds", lockout_seconds),
        )
        timeout = math.inf if timeout is None else _positive("timeout", timeout)
        with _working():
            self._models = models = Models(Path(folder), embedding_model)
            self._sessions = SessionPool(models.hmm, models.text.beam, ACOUSTIC_SCALE, timeout)
        self._cohorts = Cohorts(models, self._store)
        self.threshold: Threshold = background_threshold(models, self._rate)

    @classmethod
    def english(cls, store: _Path | Store, **settings: Any) -> Self:
        """The English verifier that comes with the package. It fetches CAM++ at its first use."""
        return cls(ENGLISH, store, **settings)

    def enroll(
        self,
        name: str,
        recordings: Audio | Iterable[Audio],
        texts: str | Iterable[str] | None = None,
        *,
        replace: bool = False,
        reference: bool = False,
    ) -> Enrollment:
        """Store a voiceprint. With a text for each recording, the recordings are checked too.

        A `reference` is someone who serves as a peer, and cannot log in.
        """
        audio, records = recordings_in(recordings), Records.of(self._store, reference)
        is_one = isinstance(texts, str) or not isinstance(texts, Iterable)
        said: list[Any] = [] if texts is None else [texts] if is_one else list(texts)
        name = records.place_for(name, replace)
        with _working(), self._sessions.session() as session:
            voiceprint, notes = checked_voiceprint(self._models, session, audio, said)
            band, voice = next(iter(voiceprint.items()))
            people = len(self._cohorts.around((records.kind, name), band, voice)[1])
        records.write(name, fields_of(voiceprint), self._models.identity, replace)
        records.delete_traces(name)
        notes += () if reference else cohort_notes(people, band)
        return Enrollment(speech_seconds(voice.vector), tuple(notes), people)

    def check_recording(self, audio: Audio, text: str | None = None) -> None:
        """Raise `BadInput` if `enroll` would refuse this recording, whatever the others are."""
        if text is not None:
            check_text(self._models.lexicon, text, "The text", MAX_TRANSCRIPT_WORDS)
        with self._analysis(audio, MAX_SECONDS) as analysis:
            check_recording(analysis, "The recording", text)

    def prompt(self, kind: str | None = None) -> str:
        """Fresh "words" or "digits", from the system's secure random source."""
        return draw_prompt(prompt_choices(self._models.lexicon, self._models.prompt_words, kind))

    def challenge(self, name: str, kind: str | None = None) -> Challenge:
        """A prompt that only this name can answer, once and soon."""
        with self._claim(name) as claim:
            return self._challenges.issue(claim.name, self.prompt(kind))

    def answer(
        self, name: str, audio: Audio, challenge: Challenge | str, *, adapt: bool = False
    ) -> Verdict:
        """Did this person say this challenge's prompt? `challenge` may be just its id."""
        id_ = challenge.id if isinstance(challenge, Challenge) else challenge
        with self._claim(name) as claim:
            self._challenges.check(claim.name, id_)
            with self._analysis(audio, MOST_ANSWER_SECONDS) as analysis:
                prompt = self._challenges.take(claim.name, id_)
                # Only what is never scored can be free, or an imposter would learn from it.
                if reason := analysis.lack_of_speech():
                    return unscored(reason, self._models, self._rate)
                self._challenges.answers.use(claim.name)
                if verdict := self._decide(analysis, claim, prompt, adapt):
                    self._challenges.forgive(claim.name)
        return verdict

    def attempts_left(self, name: str) -> int:
        """How many more answers of this name may fail before it must wait."""
        return self._challenges.answers.left(self._people.find(name))

    def verify(self, name: str, audio: Audio, prompt: str, *, adapt: bool = False) -> Verdict:
        """Did this person say this prompt, and nothing else? It remembers no prompt or attempt.

        With `adapt`, an answer that passes clearly is added to the voiceprint.
        """
        claim = Claim(self._people, self._models, name)
        check_text(self._models.lexicon, prompt, "The prompt", MAX_PROMPT_WORDS)
        with self._analysis(audio, MOST_ANSWER_SECONDS) as analysis:
            return self._decide(analysis, claim, prompt, adapt)

    def is_enrolled(self, name: str) -> bool:
        """A store that does not exist is an error, so that it cannot switch a login off."""
        return self._people.has(self._people.find(name))

    def names(self, *, reference: bool = False) -> list[str]:
        """Who is enrolled."""
        return Records.of(self._store, reference).names()

    def delete(self, name: str, *, reference: bool = False) -> None:
        """Remove all that the store holds of this person."""
        Records.of(self._store, reference).delete(name)

    def create_store(self) -> None:
        """Make the store if it is missing, as the first enrollment would, and try writing to it."""
        self._store.put("attempt", "trial", b"", True)
        self._store.delete("attempt", "trial")

    def close(self) -> None:
        """End the Kaldi programs and the audio decoder, which otherwise end with Python."""
        self._sessions.close()
        close_decoder()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _claim(self, name: str) -> Iterator[Claim]:
        """For a step that writes records, which must not outlast a person deleted meanwhile."""
        claim = Claim(self._people, self._models, name)
        try:
            yield claim
        finally:
            if not self._people.has(claim.name):
                self._people.delete_traces(claim.name)
                raise self._people.not_enrolled(claim.name)

    def _decide(self, analysis: Analysis, claim: Claim, prompt: str, adapt: bool) -> Verdict:
        verdict = decide(analysis, claim, prompt, self._cohorts, self._rate)
        if verdict and adapt:
            claim.add_if_clear(analysis.speech, verdict)
        return verdict

    @contextmanager
    def _analysis(self, audio: Audio, most_seconds: int) -> Iterator[Analysis]:
        with _working():
            samples = samples_of(audio, self._models.voice.rate, most_seconds)
            with self._sessions.session() as session:  # only now, or a slow upload would hold it
                yield Analysis(self._models, session, samples, _VOICE_SECONDS)


def _positive(name: str, value: object, most: float = math.inf) -> float:
    if not (isinstance(value, Real) and 0 < float(value) <= most):
        limit = "" if most == math.inf else f" up to {most}"
        raise PromptsvError(f"{name} cannot be {value!r:.60}. Give a positive number{limit}.")
    return float(value)


@contextmanager
def _working() -> Iterator[None]:
    """On one thread, and with one kind of error to catch."""
    try:
        with one_blas_thread:
            yield
    except AudioError as error:
        raise BadInput(str(error)) from None
    except (KaldiError, OSError) as error:
        raise PromptsvError(str(error)) from error
