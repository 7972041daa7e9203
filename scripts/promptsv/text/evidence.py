"""How far a recording is from a prompt, by its goodness of pronunciation (GOP) and more."""

from collections.abc import Buffer, Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations, WordPronunciations
from kaldi_local.search import align
from promptsv.nnet.network import STRIDE, probabilities
from promptsv.text.competitors import Margins, margins, running_sums
from promptsv.text.digits import Digit, other_digits, spoken_states
from promptsv.text.posteriors import FramePosteriors

# A beam of 30 loses the best path of strongly accented speech, and is no faster.
ALIGN_BEAM, ACOUSTIC_SCALE = 70, 0.5
_WORST_GOP, _USUAL_GOP = -10, -2
_LEAST_TONE_POSTERIOR = 1e-4
_LIST_PAUSE_FRAMES = 20
_SURPRISE_RANGE, _SUPPORT_RANGE = (-9, 5), (-4, 6)


def aligned_trials[Test](
    hmm: Hmm,
    tests: Sequence[Test],
    posteriors_of: Callable[[Test], FramePosteriors],
    graph_of: Callable[[int], Buffer],
) -> Iterator[tuple[int, FramePosteriors, np.ndarray]]:
    """Given each trial's test: the number, posteriors and alignment of each trial that aligns."""
    cached = lru_cache(32)(posteriors_of)  # Kaldi's answers lag behind what it is fed.
    numbers, search = range(len(tests)), (ALIGN_BEAM, ACOUSTIC_SCALE)
    paths = align(hmm, numbers, graph_of, lambda n: cached(tests[n]).log_likelihoods, *search)
    return ((n, cached(tests[n]), path) for n, path in paths)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Where an alignment's speech phones lie, and which of them each word has."""

    starts: np.ndarray  # [phones] frames
    ends: np.ndarray  # [phones]
    word_offsets: np.ndarray  # [words + 1] into the phones

    @cached_property
    def word_frames(self) -> np.ndarray:
        """[words, 2] each word's first frame and the frame after its last."""
        first, last = self.word_offsets[:-1], self.word_offsets[1:] - 1
        return np.column_stack([self.starts[first], self.ends[last]])

    def phone_means(self, of_frames: np.ndarray) -> np.ndarray:
        sums = running_sums(of_frames)
        return (sums[self.ends] - sums[self.starts]) / (self.ends - self.starts)

    def word_means(self, of_phones: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_phones, self.word_offsets[:-1]) / np.diff(self.word_offsets)


def segmentation(hmm: Hmm, pronunciations: Pronunciations, alignment: np.ndarray) -> Segmentation:
    starts = hmm.phone_starts(alignment)
    spoken = hmm.is_voiced[alignment[starts]]
    starts, ends = starts[spoken], np.append(starts[1:], len(alignment))[spoken]
    phones = hmm.phone_of[alignment[starts]].tolist()
    # For each number of phones that the words so far can take up, one way in which they do.
    ways = {0: [0]}
    for word in pronunciations:
        ways = {
            used + len(way): [*offsets, used + len(way)]
            for used, offsets in ways.items()
            for way in map(hmm.phones.numbers, word)
            if phones[used : used + len(way)] == way
        }
    return Segmentation(starts, ends, np.array(ways[len(phones)]))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each of `measures` grows as the recording departs from the prompt."""

    measures: np.ndarray
    word_frames: np.ndarray  # [words, 2]
    word_gops: np.ndarray  # [words]
    word_measures: np.ndarray  # [words, measures] which tell how much a competitor's margin means
    margins: Margins
    is_list: bool = False  # its words are a login's, or were said one by one


def spelling(word: WordPronunciations) -> str:
    return " ".join(min(map(tuple, word)))


def _worst_stretch(values: np.ndarray) -> float:
    """The largest sum of consecutive values, or zero."""
    sums = running_sums(values)
    return float((sums - np.minimum.accumulate(sums)).max())


def _tone_gops(hmm: Hmm, posteriors: FramePosteriors, alignment: np.ndarray) -> np.ndarray:
    """[frames] the log posterior of the prompt's tone among all tones, whatever the vowel."""
    has_tone = np.zeros((len(posteriors.log_priors), 10), np.float32)
    has_tone[hmm.pdf_of[hmm.tone_of >= 0], hmm.tone_of[hmm.tone_of >= 0]] = 1
    shares = probabilities(posteriors.log_posteriors) @ has_tone + _LEAST_TONE_POSTERIOR
    logs, tones = np.log(shares / shares.sum(axis=1, keepdims=True)), hmm.tone_of[alignment]
    return np.where(tones >= 0, logs[np.arange(posteriors.frames) // STRIDE, tones], 0)


def _word_measures(
    posteriors: FramePosteriors, frames: np.ndarray, phones: np.ndarray, gops: np.ndarray
) -> np.ndarray:
    """From each word's first and last frame, number of phones, and GOP."""
    starts, ends = frames.T
    next_starts, words = np.append(starts[1:], posteriors.frames), len(frames)
    entropy, speech = running_sums(np.array([posteriors.entropy, 1 - posteriors.silence]))
    unsure, pace = entropy[ends] - entropy[starts], np.log((ends - starts) / phones)
    drawn_out = pace - (tempo := pace @ phones / phones.sum())
    accent = (gops - gops.sum() - _USUAL_GOP) / words  # how poor the other words are
    measures = {
        "accent": np.log(accent),
        "entropy": np.full(words, unsure.sum() / (ends - starts).sum()),
        "tempo": np.full(words, tempo),
        "own entropy": unsure / (ends - starts),
        "length": np.log(phones),
        "drawn out": drawn_out,
        "next drawn out": np.append(drawn_out[1:], 0),
        "pause": np.log1p((next_starts - ends) / 5),
        "speech in the pause": np.log1p((speech[next_starts] - speech[ends]).clip(0) / 3),
        "is last": np.arange(words) == words - 1,
        "GOP": -gops / 3,
        "relative GOP": (-gops - accent) * phones**0.5 / 5,
    }
    return np.array(list(measures.values())).T


def evidence(
    hmm: Hmm,
    posteriors: FramePosteriors,
    pronunciations: Pronunciations,
    alignment: np.ndarray,
    digits: Sequence[Digit] = (),
    drawn_words: Container[str] = (),
) -> Evidence:
    """A frame's GOP is the log posterior of the prompt's state, less that of the best state.

    Frames that the prompt calls silence count too, or a wrong prompt would hide the speech there.
    Only a hesitation before the first word is let off.
    """
    voiced, parts = hmm.is_voiced[alignment], segmentation(hmm, pronunciations, alignment)
    silence = posteriors.silence.copy()
    silence[: min(posteriors.lead_in, parts.starts[0])] = 1
    pdfs, speech, log_silence = hmm.pdf_of[alignment], 1 - silence, np.log(silence + 1e-9)
    aligned = posteriors.log_posteriors[np.arange(posteriors.frames) // STRIDE, pdfs]
    best = posteriors.each_frame(posteriors.log_posteriors.max(axis=1))
    gops = np.where(voiced, aligned - best, log_silence).clip(_WORST_GOP, 0)
    # Unlike a GOP, this needs the prompt's states to stand out, which in noise none does.
    above_prior = aligned - posteriors.log_priors[pdfs]
    surprise = np.where(voiced, -above_prior, _USUAL_GOP * speech - log_silence)
    phone_gops = parts.phone_means(gops)
    support = parts.phone_means(above_prior.clip(*_SUPPORT_RANGE))
    word_gops, word_phones = parts.word_means(phone_gops), np.diff(parts.word_offsets)
    state_frames = np.diff(parts.word_frames)[:, 0] / word_phones / hmm.phones.states
    measures = {
        "mean GOP": -phone_gops.mean(),
        "surprise": surprise.clip(*_SURPRISE_RANGE).sum() / np.maximum(voiced, speech).sum() ** 0.5,
        "worst frames": np.log1p(_worst_stretch(_USUAL_GOP - gops) / 10),
        # An accent lowers all words alike, and a wrong word only itself.
        "weakest word": ((support.mean() - parts.word_means(support)) * word_phones**0.5).max(),
        # A word that was not said is squeezed into a few frames.
        "shortest word": -np.log(state_frames.min()),
    }
    word_measures = _word_measures(posteriors, parts.word_frames, word_phones, word_gops)
    if posteriors.has_pitch:  # A wrong tone moves the other measures less than an accent does.
        tones = parts.word_means(parts.phone_means(_tone_gops(hmm, posteriors, alignment)))
        word_measures = np.column_stack([word_measures, -tones * word_phones / 2])
    states = np.split(spoken_states(hmm, alignment), parts.word_offsets[1:-1] * hmm.phones.states)
    pauses = parts.word_frames[1:, 0] - parts.word_frames[:-1, 1]
    is_drawn = all(spelling(word) in drawn_words for word in pronunciations)
    return Evidence(
        np.array(list(measures.values())),
        parts.word_frames,
        word_gops,
        word_measures,
        margins(posteriors, states, parts.word_frames, other_digits(digits, pronunciations)),
        is_drawn or bool(len(pauses) and np.median(pauses) > _LIST_PAUSE_FRAMES),
    )
