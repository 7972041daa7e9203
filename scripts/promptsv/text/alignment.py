"""Align prompts on the classifier's output, and find where their words lie."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from kaldi_local.graphs import prompt_graphs
from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from kaldi_local.search import align
from promptsv.text.posteriors import FramePosteriors, running_sums

# A beam of 30 loses the best path of strongly accented speech, and is no faster.
ALIGN_BEAM, ACOUSTIC_SCALE = 70, 0.5


def aligned_trials[Test](
    hmm: Hmm, tests: Sequence[tuple[Test, Pronunciations]], hear: Callable[[Test], FramePosteriors]
) -> Iterator[tuple[int, FramePosteriors, np.ndarray]]:
    """The number, posteriors and alignment of each test that aligns with its prompt."""
    graphs = prompt_graphs(hmm, {str(prompt): prompt for _, prompt in tests})
    heard = lru_cache(32)(hear)  # Kaldi's answers lag behind what it is fed.
    sources = lambda n: graphs[str(tests[n][1])], lambda n: heard(tests[n][0]).for_alignment()
    paths = align(hmm, range(len(tests)), *sources, ALIGN_BEAM, ACOUSTIC_SCALE)
    return ((n, heard(tests[n][0]), path) for n, path in paths)


def spoken_states(hmm: Hmm, alignment: np.ndarray) -> np.ndarray:
    """The pdf of each speech state that an alignment passes. A state's step has an even id."""
    return hmm.pdf_of[alignment[hmm.is_voiced[alignment] & (alignment % 2 == 0)]]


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
        return np.array([self.starts[first], self.ends[last]]).T

    @cached_property
    def word_phones(self) -> np.ndarray:
        return self.word_offsets[1:] - self.word_offsets[:-1]

    def word_means(self, of_frames: np.ndarray) -> np.ndarray:
        """[frames] -> [words] the mean of the means of each one's phones."""
        sums = running_sums(of_frames)
        of_phones = (sums[self.ends] - sums[self.starts]) / (self.ends - self.starts)
        return np.add.reduceat(of_phones, self.word_offsets[:-1]) / self.word_phones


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
