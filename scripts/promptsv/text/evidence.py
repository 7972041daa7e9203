"""How far a recording is from a prompt, by its goodness of pronunciation (GOP) and more."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations, WordPronunciations
from promptsv.nnet.network import probabilities
from promptsv.text.alignment import Segmentation, segmentation, spoken_states
from promptsv.text.competitors import margins
from promptsv.text.digits import Digit, other_digits
from promptsv.text.posteriors import FramePosteriors, running_sums

_WORST_GOP, _USUAL_GOP = -10, -2
_LEAST_TONE_POSTERIOR = 1e-4
_LIST_PAUSE_FRAMES = 20
_SURPRISE_RANGE, _SUPPORT_RANGE = (-9, 5), (-4, 6)


@dataclass(frozen=True, eq=False)
class Evidence:
    measures: np.ndarray  # each of which grows as the recording departs from the prompt
    word_frames: np.ndarray  # [words, 2]
    word_gops: np.ndarray  # [words]
    word_measures: np.ndarray  # [words, measures] which tell how much a competitor's margin means
    margins: np.ndarray  # [words, edits]
    is_list: bool = False  # its words are a login's, or were said one by one


def spelling(word: WordPronunciations) -> str:
    return " ".join(min(map(tuple, word)))


def _tone_gops(hmm: Hmm, posteriors: FramePosteriors, alignment: np.ndarray) -> np.ndarray:
    """[frames] the log posterior of the prompt's tone among all tones, whatever the vowel."""
    has_tone = np.zeros((posteriors.log_posteriors.shape[1], 10), np.float32)
    has_tone[hmm.pdf_of[hmm.tone_of >= 0], hmm.tone_of[hmm.tone_of >= 0]] = 1
    shares = probabilities(posteriors.log_posteriors) @ has_tone + _LEAST_TONE_POSTERIOR
    logs, tones = np.log(shares / shares.sum(axis=1, keepdims=True)), hmm.tone_of[alignment]
    return np.where(tones >= 0, logs[posteriors.steps, tones], 0)


def _word_measures(posteriors: FramePosteriors, parts: Segmentation, gops: np.ndarray) -> list:
    (starts, ends), phones, words = parts.word_frames.T, parts.word_phones, len(gops)
    next_starts, lengths = np.array([*starts[1:], len(posteriors.times)]), ends - starts
    entropy, speech = running_sums(np.array([posteriors.entropy, 1 - posteriors.silence]))
    unsure, pace = entropy[ends] - entropy[starts], np.log(lengths / phones)
    drawn_out = pace - (tempo := pace @ phones / phones.sum())
    accent = (gops - gops.sum() - _USUAL_GOP) / words  # how poor the other words are
    measures = {
        "accent": np.log(accent),
        "entropy": [unsure.sum() / lengths.sum()] * words,
        "tempo": [tempo] * words,
        "own entropy": unsure / lengths,
        "length": np.log(phones),
        "drawn out": drawn_out,
        "next drawn out": [*drawn_out[1:], 0],
        "pause": np.log1p((next_starts - ends) / 5),
        "speech in the pause": np.log1p(np.maximum(speech[next_starts] - speech[ends], 0) / 3),
        "is last": np.arange(words) == words - 1,
        "GOP": -gops / 3,
        "relative GOP": (-gops - accent) * phones**0.5 / 5,
    }
    return list(measures.values())


def evidence(
    hmm: Hmm,
    posteriors: FramePosteriors,
    prompt: Pronunciations,
    alignment: np.ndarray,
    digits: Sequence[Digit] = (),
    drawn_words: Container[str] = (),
) -> Evidence:
    """A frame's GOP is the log posterior of the prompt's state, less that of the best state.

    Frames that the prompt calls silence count too, or a wrong prompt would hide the speech there.
    Only a hesitation before the first word is let off.
    """
    voiced, parts = hmm.is_voiced[alignment], segmentation(hmm, prompt, alignment)
    (starts, ends), phones = parts.word_frames.T, parts.word_phones
    silence = posteriors.silence.copy()
    silence[: min(posteriors.lead_in, starts[0])] = 1
    pdfs, speech, log_silence = hmm.pdf_of[alignment], 1 - silence, np.log(silence + 1e-9)
    aligned = posteriors.log_posteriors[posteriors.steps, pdfs]
    gops = np.where(voiced, aligned - posteriors.best, log_silence).clip(_WORST_GOP, 0)
    # Unlike a GOP, this needs the prompt's states to stand out, which in noise none does.
    above_prior = aligned - posteriors.classifier.log_priors[pdfs]
    surprise = np.where(voiced, -above_prior, _USUAL_GOP * speech - log_silence)
    word_gops, support = map(parts.word_means, [gops, above_prior.clip(*_SUPPORT_RANGE)])
    shortfall = running_sums(_USUAL_GOP - gops)
    measures = {
        "mean GOP": -word_gops @ phones / phones.sum(),
        "surprise": surprise.clip(*_SURPRISE_RANGE).sum() / np.maximum(voiced, speech).sum() ** 0.5,
        "worst stretch": np.log1p((shortfall - np.minimum.accumulate(shortfall)).max() / 10),
        # An accent lowers all words alike, and a wrong word only itself.
        "weakest word": ((support @ phones / phones.sum() - support) * phones**0.5).max(),
        # A word that was not said is squeezed into a few frames.
        "shortest word": -np.log(((ends - starts) / phones).min() / hmm.phones.states),
    }
    word_measures = _word_measures(posteriors, parts, word_gops)
    if posteriors.classifier.has_pitch:  # A wrong tone moves the others less than an accent does.
        word_measures.append(-parts.word_means(_tone_gops(hmm, posteriors, alignment)) * phones / 2)
    states = np.split(spoken_states(hmm, alignment), parts.word_offsets[1:-1] * hmm.phones.states)
    is_drawn = all(spelling(word) in drawn_words for word in prompt)
    return Evidence(
        np.array(list(measures.values())),
        parts.word_frames,
        word_gops,
        np.array(word_measures).T,
        margins(posteriors, states, parts.word_frames, other_digits(digits, prompt)),
        is_drawn or median((starts[1:] - ends[:-1]).tolist() or [0]) > _LIST_PAUSE_FRAMES,
    )
