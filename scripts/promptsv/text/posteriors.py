"""The frame classifier, and what it makes of a recording before any prompt is known."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from kaldi_local.phones import SILENCE_STATES
from promptsv.nnet.bands import BANDS, normalised
from promptsv.nnet.network import STRIDE, WINDOW, forward, probabilities, windows
from promptsv.text.spectrum import frames_near_sound

ANY_SOUND = -3.5  # the log likelihood of a frame of speech that no word has to explain
_PRIOR_WEIGHT = 0.5
_WORST_LOG_LIKELIHOOD = -15
_HESITATION_FRAMES = 70  # of speech: a long "um"
_LOST_STEPS = 2  # room for two phones, but not for a whole digit


def running_sums(values: np.ndarray) -> np.ndarray:
    """[..., frames] -> [..., frames + 1] the sum of the frames before each boundary."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.add.accumulate(values, axis=-1, dtype=float, out=sums[..., 1:])
    return sums


@dataclass(frozen=True, eq=False)
class Classifier:
    weights: list[np.ndarray]
    log_priors: np.ndarray

    STORED_AS = ("weights", "log_priors")

    @property
    def has_pitch(self) -> bool:
        return len(self.weights[0]) > WINDOW * BANDS + 1

    def posteriors(self, spectrum: np.ndarray) -> "FramePosteriors":
        times = frames_near_sound(spectrum)
        log_posteriors = forward(self.weights, windows(normalised(spectrum[times])))
        return FramePosteriors(self, log_posteriors, times)


@dataclass(frozen=True, eq=False)
class FramePosteriors:
    """Frames are those that are searched. `times` gives each one's number in the recording."""

    classifier: Classifier
    log_posteriors: np.ndarray  # [steps, pdfs], with STRIDE frames a step
    times: np.ndarray  # [frames]
    lead_in: int = 0  # so many frames may hold any sound, if they come before the first word

    @cached_property
    def steps(self) -> np.ndarray:
        """[frames] each one's step."""
        return np.arange(len(self.times)) // STRIDE

    @cached_property
    def log_likelihoods(self) -> np.ndarray:
        """[steps, pdfs], relative to each step's best."""
        scaled = self.log_posteriors - _PRIOR_WEIGHT * self.classifier.log_priors
        scaled -= scaled.max(axis=1, keepdims=True)
        return np.maximum(scaled, _WORST_LOG_LIKELIHOOD, out=scaled)

    @cached_property
    def best(self) -> np.ndarray:
        """[frames] the log posterior of the best state."""
        return self.log_posteriors.max(axis=1)[self.steps]

    @cached_property
    def silence(self) -> np.ndarray:
        """[frames] the probability that no one speaks."""
        return np.exp(self.log_posteriors[:, :SILENCE_STATES]).sum(axis=1, dtype=float)[self.steps]

    @cached_property
    def filler_sums(self) -> np.ndarray:
        """[3, frames + 1] summed log likelihoods of silence, a hesitation, and the best speech."""
        quiet, spoken = np.hsplit(self.log_likelihoods, [SILENCE_STATES])
        quiet = np.minimum(np.logaddexp.reduce(quiet, axis=1), 0)
        fillers = np.array([quiet, quiet, spoken.max(axis=1)])[:, self.steps]
        fillers[1, : self.lead_in] = np.maximum(fillers[1, : self.lead_in], ANY_SOUND)
        return running_sums(fillers)

    @cached_property
    def entropy(self) -> np.ndarray:
        """[frames] how unsure the classifier is of the state."""
        logs = self.log_posteriors
        return -np.einsum("tp,tp->t", probabilities(logs), logs)[self.steps]

    def for_alignment(self) -> np.ndarray:
        """[frames, pdfs] log likelihoods, in which silence stands for a hesitation as well."""
        result = self.log_likelihoods[self.steps]
        before = result[: self.lead_in, :SILENCE_STATES]
        np.maximum(before, ANY_SOUND, out=before)
        return result

    def with_lenient_start(self) -> Self:
        """Let a hesitation come first, and a recording that starts in speech lack its start."""
        result = self
        if self.silence[: 2 * STRIDE].mean() < 0.5:
            # Posteriors that make every state as likely as any other.
            unheard = _PRIOR_WEIGHT * self.classifier.log_priors
            unheard = np.tile(unheard - np.log(np.exp(unheard).sum()), (_LOST_STEPS, 1))
            times = np.pad(self.times, (_LOST_STEPS * STRIDE, 0), "edge")
            result = replace(self, log_posteriors=np.r_[unheard, self.log_posteriors], times=times)
        spoken = np.cumsum(1 - result.silence)
        return replace(result, lead_in=int(np.searchsorted(spoken, _HESITATION_FRAMES)))
