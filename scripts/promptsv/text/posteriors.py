"""The frame classifier, and what it makes of a recording before any prompt is known."""

import math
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
_LEAST_CHANGE = 0.1  # so that a pause has segments too


def running_sums(values: np.ndarray) -> np.ndarray:
    """[..., frames] -> [..., frames + 1] the sum of the frames before each boundary."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.add.accumulate(values, axis=-1, dtype=float, out=sums[..., 1:])
    return sums


@dataclass(frozen=True, eq=False)
class Classifier:
    weights: list[np.ndarray]
    log_priors: np.ndarray
    segments_a_state: float = math.inf  # Earlier models search every frame.

    STORED_AS = ("weights", "log_priors", "segments_a_state")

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

    @cached_property
    def _change(self) -> np.ndarray:
        """[frames + 1] the summed squared Hellinger distances between neighbouring posteriors."""
        roots = probabilities(self.log_posteriors / 2)
        distances = np.concatenate([[0], 1 - np.einsum("tp,tp->t", roots[1:], roots[:-1]), [0]])
        return running_sums(((distances[1:] + distances[:-1]) / 2 + _LEAST_CHANGE)[self.steps])

    def bounds(self, states: int) -> np.ndarray:
        """A variable frame rate: segments of equal change, enough for a path of so many states."""
        frames, segments = len(self.times), self.classifier.segments_a_state * states
        if segments >= frames:
            return np.arange(frames + 1)
        order = np.arange(round(segments) + 1)
        ideal = np.searchsorted(self._change, order / order[-1] * self._change[-1])
        # Each segment needs a frame of its own.
        return order + np.maximum.accumulate(ideal - order).clip(max=frames - order[-1])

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
