"""One recording through the features and the scoring code of the workflow's systems."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.session import Session
from promptsv.audio.reading import unusable_reason
from promptsv.base.limits import MAX_SECONDS
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.nnet.bands import log_spectrum
from promptsv.speaker.model import speech_seconds
from promptsv.speaker.speech import Extractor, Speech
from promptsv.text.model import TextMatch
from promptsv.verifier.errors import BadInput
from promptsv.verifier.folder import Models
from promptsv.verifier.quality import is_pulsed, is_steady
from promptsv.verifier.results import Reason, Word

LEAST_SPEECH_SECONDS = 0.1


def check_text(lexicon: Lexicon, text: str, name: str, most_words: int) -> None:
    if not isinstance(text, str):
        raise BadInput(f"{name} cannot be of type {type(text).__name__}. Pass a string.")
    if faults := lexicon.faults(text, most_words):
        what, remedy = faults[0]
        raise BadInput(f"{name} cannot be used: {what}. {remedy}.")


@dataclass(frozen=True, eq=False)
class Analysis:
    """All but `lack_of_speech` need samples that are not `unusable`."""

    models: Models
    session: Session
    samples: np.ndarray
    voice_seconds: int = MAX_SECONDS  # that the voice is judged by, at most

    @cached_property
    def _cepstra(self) -> np.ndarray:
        return self.session.features(self.models.text_front_end, self.samples)

    @cached_property
    def spectrum(self) -> np.ndarray:
        return log_spectrum(self._cepstra, self.models.text_front_end.mel_bins)

    @cached_property
    def speech(self) -> Speech:
        extractor = Extractor(self.models.voice, self.models.embedder, self.session.features)
        is_shared = self.models.text_front_end == self.models.voice.wide.front_end
        static = self._cepstra if is_shared else None
        return Speech(extractor, self.samples, static, most_seconds=self.voice_seconds)

    def match(self, text: str) -> TextMatch | None:
        """None if the recording has too few frames for the words."""
        model, prompt = self.models.text, pronounce(self.models.lexicon, text)
        static = self._cepstra
        if model.classifier.has_pitch:
            front_end = replace(self.models.text_front_end, pitch=True)
            static = self.session.features(front_end, self.samples)
        posteriors = model.posteriors(static)
        if (alignment := self.session.align(prompt, posteriors.for_alignment())) is None:
            return None
        return model.match(self.models.hmm, posteriors, prompt, alignment)

    def words(self, text: str, match: TextMatch) -> tuple[Word, ...]:
        times, scores = (match.word_frames / FRAMES_PER_SECOND).tolist(), match.word_scores.tolist()
        words = zip(self.models.lexicon.words(text), times, scores, strict=True)
        return tuple(Word(word, start, end, score) for word, (start, end), score in words)

    def unusable(self) -> Reason | None:
        found = unusable_reason(self.samples, self.models.voice.rate)
        return Reason[found.name] if found else None

    def lack_of_speech(self) -> Reason | None:
        if unusable := self.unusable():
            return unusable
        is_lacking = is_steady(self.spectrum) or is_pulsed(self.spectrum)
        if not is_lacking and self.models.voice.wide.frames:  # whose DNN tells speech from silence
            seconds = speech_seconds(self.speech.embedding(self.speech.band))
            is_lacking = seconds < LEAST_SPEECH_SECONDS
        return Reason.NO_SPEECH if is_lacking else None
