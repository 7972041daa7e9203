"""One recording through the features and the scoring code of the workflow's systems."""

import os
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.phones import Pronunciations
from kaldi_local.session import Session
from promptsv.errors import PromptsvError
from promptsv.inputs.audio import conform, duration, read_audio
from promptsv.inputs.clip import Clip
from promptsv.inputs.lexicon import Lexicon
from promptsv.nnet.bands import log_spectrum
from promptsv.pronouncing import pronounce
from promptsv.speaker.embedding import FILTER_BANKS
from promptsv.speaker.model import speech_seconds
from promptsv.text.evidence import FramePosteriors, evidence, segmentation
from promptsv.verifier.folder import Models
from promptsv.verifier.results import Word

_LEAST_SPEECH_SECONDS = 0.1
# Over tenths of a second, a band's log energy ranges by 1 to 2 in steady noise, by 3 to 4 in
# speech under noise that is as loud, and by 5 or more in other speech.
_BLOCK_FRAMES, _STEADY_RANGE = 10, 2.2
_ORDER_MARGIN = 10  # in summed log likelihood: a few frames of the wrong sound

type Audio = str | os.PathLike[str] | tuple[np.ndarray, int]  # a file, or samples and their rate


def is_array_with_rate(audio: object) -> bool:
    return isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real)


def samples_of(audio: Audio, rate: int, most_seconds: int) -> np.ndarray:
    """Mono float samples at `rate`. A file that is too long is refused without being decoded."""

    def check_length(name: object, seconds: float) -> None:
        if seconds > most_seconds:
            raise PromptsvError(
                f"{name} lasts {seconds:.0f} s, and the limit is {most_seconds} s. "
                "Make a shorter recording."
            )

    if isinstance(audio, str | os.PathLike):
        clip = Clip(os.fsdecode(audio) or os.curdir)
        check_length(clip, duration(clip))
        return read_audio(clip, rate)
    if not is_array_with_rate(audio):
        raise PromptsvError(
            f"Audio cannot be of type {type(audio).__name__}. Pass a path, or (samples, rate)."
        )
    samples = conform(*audio, rate)
    check_length("The audio", len(samples) / rate)
    return samples


def check_text(lexicon: Lexicon, text: str, name: str, most_words: int) -> None:
    if not isinstance(text, str):
        raise PromptsvError(f"{name} cannot be of type {type(text).__name__}. Pass a string.")
    if faults := lexicon.faults(text, most_words):
        what, remedy = faults[0]
        raise PromptsvError(f"{name} cannot be used: {what}. {remedy}.")


@dataclass(frozen=True, eq=False)
class TextMatch:
    llr: float
    words: tuple[Word, ...]
    pronunciations: Pronunciations
    alignment: np.ndarray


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
    def _posteriors(self) -> FramePosteriors:
        return self.models.text.posteriors(self._text_cepstra)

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
        """None if the recording has too few frames for the words."""
        models, pronunciations = self.models, pronounce(self.models.lexicon, text)
        alignment = self.session.align(pronunciations, self._posteriors.log_likelihoods)
        if alignment is None:
            return None
        found = evidence(models.hmm, self._posteriors, pronunciations, alignment)
        times, scores = (found.word_frames / FRAMES_PER_SECOND).tolist(), 0 - found.word_gaps
        words = zip(models.lexicon.words(text), times, scores.tolist(), strict=True)
        return TextMatch(
            float(models.text.calibration(found.measures)),
            tuple(Word(word, start, end, score) for word, (start, end), score in words),
            pronunciations,
            alignment,
        )

    def is_out_of_order(self, match: TextMatch) -> bool:
        """Whether any two neighbouring words fit their stretch clearly better the other way round.

        The text's score hardly notices when one of the two is short.
        """
        hmm, likelihoods = self.models.hmm, self._posteriors.log_likelihoods
        spans = segmentation(hmm, match.pronunciations, match.alignment).word_frames
        starts, ends = [0, *spans[:, 1]], [*spans[:, 0], len(likelihoods)]
        said = match.pronunciations
        for first in range(len(said) - 1):
            # A misplaced word pushes its neighbours aside, so they are aligned again too.
            low, high = max(first - 1, 0), min(first + 3, len(said))
            frames = slice(starts[low], ends[high])
            rival_words = [*said[low:first], said[first + 1], said[first], *said[first + 2 : high]]
            swapped = self.session.align(rival_words, likelihoods[frames])
            if swapped is not None:
                paths = hmm.pdf_of[np.column_stack([match.alignment[frames], swapped])]
                own, rival = np.take_along_axis(likelihoods[frames], paths, axis=1).sum(axis=0)
                if rival > own + _ORDER_MARGIN:
                    return True
        return False
