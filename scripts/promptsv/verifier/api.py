"""The verifier's Python interface."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from kaldi_local.errors import KaldiError
from kaldi_local.session import Session, SessionPool
from promptsv.calibration import Threshold
from promptsv.errors import PromptsvError
from promptsv.inputs.given_audio import Audio, recordings_in, samples_of
from promptsv.inputs.limits import MAX_PROMPT_WORDS
from promptsv.text.evidence import ACOUSTIC_SCALE
from promptsv.verifier import FALSE_ACCEPT_RATE
from promptsv.verifier.analysis import Analysis, check_text
from promptsv.verifier.deciding import choose_threshold, decide
from promptsv.verifier.enrolling import make_voiceprint
from promptsv.verifier.folder import Models
from promptsv.verifier.prompts import draw_prompt
from promptsv.verifier.results import Enrollment, Verdict
from promptsv.verifier.store import Store

MOST_ANSWER_SECONDS = 120


class Verifier:
    """Enrolls and verifies people. Threads and forked processes may share one.

    folder: the `verifier/` that the workflow made
    store: the folder of voiceprints, which is made when it is first needed
    false_accept_rate: the share of imposters, and of wrong prompts, that may be accepted
    timeout: the seconds after which a Kaldi program counts as hung

    Audio is a file's path, or `(samples, rate)`. Failures raise `PromptsvError`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        store: str | os.PathLike[str],
        *,
        false_accept_rate: float = FALSE_ACCEPT_RATE,
        timeout: float = 10,
    ) -> None:
        with _own_errors():
            self._models, self._store = Models.load(Path(folder)), Store(Path(store).absolute())
            self._pool = SessionPool(
                self._models.hmm, self._models.text.beam, ACOUSTIC_SCALE, timeout
            )
        self.threshold: Threshold = choose_threshold(self._models, false_accept_rate)

    def prompt(self) -> str:
        """Fresh words from the system's secure random source. Use them once, and soon."""
        return draw_prompt(self._models.prompt_words)

    def enroll(
        self,
        name: str,
        recordings: Audio | Iterable[Audio],
        texts: str | Iterable[str] | None = None,
        *,
        replace: bool = False,
    ) -> Enrollment:
        """Store a voiceprint. With a text for each recording, the recordings are checked too."""
        audio = recordings_in(recordings)
        said = [texts] if isinstance(texts, str) else [] if texts is None else list(texts)
        with self._session() as session:
            self._store.check_writable(name, replace)
            voiceprint, enrollment = make_voiceprint(self._models, session, audio, said)
            self._store.write(name, voiceprint, self._models.identity, replace)
        return enrollment

    def verify(self, name: str, audio: Audio, prompt: str) -> Verdict:
        """Did this person say this prompt, and nothing else?"""
        models = self._models
        with self._session() as session:
            voiceprint = self._store.read(name, models.identity)
            check_text(models.lexicon, prompt, "The prompt", MAX_PROMPT_WORDS)
            samples = samples_of(audio, models.voice_front_end.rate, MOST_ANSWER_SECONDS)
            return decide(
                Analysis(models, session, samples), voiceprint, prompt, self.threshold.llr
            )

    def names(self) -> list[str]:
        """Who is enrolled."""
        with _own_errors():
            return self._store.names()

    def delete(self, name: str) -> None:
        with _own_errors():
            self._store.delete(name)

    def close(self) -> None:
        """End the Kaldi programs, which otherwise end with the verifier or with Python."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with _own_errors(), self._pool.session() as session:
            yield session


@contextmanager
def _own_errors() -> Iterator[None]:
    """A login has one kind of error to catch."""
    try:
        yield
    except (KaldiError, OSError) as error:
        raise PromptsvError(str(error)) from error
