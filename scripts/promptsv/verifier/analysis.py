"""One recording through the features and the scoring code of the workflow's systems."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kaldi_local.session import Session
from promptsv.errors import PromptsvError
from promptsv.inputs.audio import conform
from promptsv.inputs.lexicon import Lexicon
from promptsv.nnet.bands import log_spectrum
from promptsv.speaker.embedding import FILTER_BANKS
from promptsv.speaker.model import speech_seconds
from promptsv.verifier.folder import Models
from promptsv.verifier.matching import TextMatch, match_text

_LEAST_SPEECH_SECONDS = 0.1
# Over tenths of a second, a band's log energy ranges by 1 to 2 in steady noise, by 3 to 4 in
# speech under noise that is as loud, and by 5 or more in other speech.
_BLOCK_FRAMES, _STEADY_RANGE = 10, 2.2


def check_text(lexicon: Lexicon, text: str, name: str, most_words: int) -> None:
    if not isinstance(text, str):
        raise PromptsvError(f"{name} cannot be of type {type(text).__name__}. Pass a string.")
    if faults := lexicon.faults(text, most_words):
        what, remedy = faults[0]
        raise PromptsvError(f"{name} cannot be used: {what}. {remedy}.")


@dataclass(frozen=True, eq=False)
class Analysis:
    """The samples must be usable, by `unusable_reason`."""

    models: Models
    session: Session
    samples: np.ndarray

    @cached_property
    def _voice_cepstra(self) -> np.ndarray:
        return self.session.features(self.models.voice_front_end, self.samples)

    @cached_property
    def _text_cepstra(self) -> np.ndarray:
        if self.models.text_front_end == self.models.voice_front_end:
            return self._voice_cepstra
        return self.session.features(self.models.text_front_end, self.samples)

    @cached_property
    def representation(self) -> np.ndarray:
        embedding = None
        if self.models.embedder:
            samples = conform(self.samples, self.models.voice_front_end.rate, FILTER_BANKS.rate)
            embedding = self.models.embedder(self.session.features(FILTER_BANKS, samples))
        return self.models.voice.represent(self._voice_cepstra, embedding)

    @property
    def is_speechless(self) -> bool:
        """The networks take any steady sound for speech, since they hear it without its level."""
        spectrum = log_spectrum(self._text_cepstra, self.models.text_front_end.mel_bins)
        blocks = sliding_window_view(spectrum, _BLOCK_FRAMES, axis=0)[::_BLOCK_FRAMES].mean(axis=2)
        is_steady = bool(np.ptp(blocks, axis=0).mean() < _STEADY_RANGE)
        return is_steady or speech_seconds(self.representation) < _LEAST_SPEECH_SECONDS

    def match(self, text: str) -> TextMatch | None:
        return match_text(self.models, self.session, self._text_cepstra, text)
