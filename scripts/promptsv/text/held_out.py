"""Right and wrong prompts for background recordings that a classifier did not train on."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from promptsv.nnet.training import Labelled
from promptsv.text.alignment import aligned_trials, segmentation
from promptsv.text.evidence import Evidence, evidence
from promptsv.text.posteriors import Classifier, FramePosteriors

KINDS = ("right", "different", "near miss")
_PROMPT_WORDS = (4, 12)
SWAPPED_SHARE = 0.5  # of the tests, which also get a prompt with two neighbours swapped
_EXCERPTS_TRIED = 6
_LONG_WORD = 4  # phones


@dataclass(frozen=True, eq=False)
class Transcribed:
    speech: Labelled
    pronunciations: Pronunciations
    alignment: np.ndarray


def _excerpt(
    hmm: Hmm, recording: Transcribed, spectrum: np.ndarray, rng: Generator
) -> tuple[np.ndarray, Pronunciations]:
    """As many words as a prompt has, cut out in the middle of the widest pauses that are found."""
    spans = segmentation(hmm, recording.pronunciations, recording.alignment).word_frames
    cuts = [0, *((spans[:-1, 1] + spans[1:, 0]) // 2), len(recording.alignment)]
    first, count = 0, len(spans)
    if count > _PROMPT_WORDS[1]:
        pauses = np.array([np.inf, *(spans[1:, 0] - spans[:-1, 1]), np.inf])
        counts = rng.integers(*_PROMPT_WORDS, size=_EXCERPTS_TRIED * len(spans))
        firsts = rng.integers(len(spans) - counts + 1)
        best = np.minimum(pauses[firsts], pauses[firsts + counts]).argmax()
        first, count = firsts[best], counts[best]
    last = first + count
    return spectrum[cuts[first] : cuts[last]], list(recording.pronunciations[first:last])


def _audible(words: Pronunciations, rng: Generator) -> int:
    """A word's place. The shortest are seldom picked, as right answers swallow them too."""
    chances = np.array([min(len(word[0]), _LONG_WORD) for word in words]) ** 3
    return int(rng.choice(len(words), p=chances / chances.sum()))


def _near_miss(said: Pronunciations, other: Pronunciations, rng: Generator) -> Pronunciations:
    """One word is dropped, or one of the `other` prompt's is added or takes its place."""
    place, word = _audible(said, rng), other[_audible(other, rng)]
    dropped, added = [(1, []), (0, [word]), (1, [word])][rng.integers(3)]
    return [*said[:place], *added, *said[place + dropped :]]


def _other_tones(words: Pronunciations, tonal: Sequence[str], rng: Generator) -> Pronunciations:
    """One word with another tone on each syllable, of the `tonal` phones."""

    def changed(phone: str) -> str:
        others = [p for p in tonal if p[:-1] == phone[:-1] and all(p not in way for way in word)]
        return str(rng.choice(others)) if others and phone in tonal else phone

    word = words[place := _audible(words, rng)]
    return [*words[:place], (tuple(map(changed, word[0])),), *words[place + 1 :]]


def _prompts(
    said: Pronunciations, others: Sequence[Pronunciations], tonal: Sequence[str], rng: Generator
) -> Iterator[tuple[str, Pronunciations]]:
    # Of a few drawn, the one closest in length: length alone should not give it away.
    drawn = (others[n] for n in rng.integers(len(others), size=4))
    yield "different", (other := min(drawn, key=lambda words: abs(len(words) - len(said))))
    yield "near miss", _near_miss(said, other, rng)
    if len(said) > 1 and rng.random() < SWAPPED_SHARE:
        n = int(rng.integers(len(said) - 1))
        yield "near miss", [*said[:n], said[n + 1], said[n], *said[n + 2 :]]
    if tonal:
        yield "near miss", _other_tones(said, tonal, rng)


def measured_trials(
    hmm: Hmm,
    classifier: Classifier,
    recordings: Sequence[Transcribed],
    tests: int,
    drawn_words: Container[str],
) -> Iterator[tuple[str, Evidence]]:
    """The evidence of up to `tests` excerpts, clean or degraded, under prompts of each of KINDS."""
    rng = np.random.default_rng(0)
    copies = [
        (recording, spectrum)
        for recording in recordings
        for spectrum in recording.speech.spectra
        # A long recording gives several excerpts.
        for _ in range(max(1, round(len(recording.pronunciations) / np.mean(_PROMPT_WORDS))))
    ]
    chosen = (copies[n] for n in rng.permutation(len(copies))[:tests])
    spectra, said = zip(*(_excerpt(hmm, own, copy, rng) for own, copy in chosen), strict=True)
    heard = hmm.phones_in(recording.alignment for recording in recordings)
    tonal = sorted(phone for phone in heard if phone[-1].isdigit() and classifier.has_pitch)
    kinds, trials = [], []
    for n, own in enumerate(said):
        wrong = [(k, w) for k, w in _prompts(own, said, tonal, rng) if w and w != own]
        for kind, words in [("right", own), *wrong]:
            kinds.append(kind)
            trials.append((n, words))

    def hear(n: int) -> FramePosteriors:
        return classifier.posteriors(spectra[n].astype(np.float32)).with_lenient_start()

    for n, posteriors, path in aligned_trials(hmm, trials, hear):
        yield kinds[n], evidence(hmm, posteriors, trials[n][1], path, drawn_words=drawn_words)
