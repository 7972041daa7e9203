"""A recording as a page shows it: a spectrogram, with a prompt's words and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align
from promptsv.evaluation.annotation import Segment
from promptsv.lexicon.lexicon import Lexicon
from promptsv.lexicon.pronouncing import pronounce
from promptsv.text.evidence import ACOUSTIC_SCALE, ALIGN_BEAM, segmentation
from promptsv.text.model import TextModel

RATE = 16000
# Kaldi's usual acoustic scale puts a GMM's log likelihoods on the scale of log posteriors.
_GMM_SCALE, _WORST_SCORE = 0.1, -10


@dataclass(frozen=True)
class TrialView:
    heading: str
    seconds: float
    spectrogram: bytes
    words: Sequence[Segment]
    source: str  # the model that placed and scored the words


def scored_words(
    hmm: Hmm, text: TextModel | None, lexicon: Lexicon, static: np.ndarray, prompt: str
) -> list[Segment]:
    """A word's goodness of pronunciation: how far its states fall short of the likeliest.

    With the model of `text`, this is what a login gives.
    """
    ways, posteriors = pronounce(lexicon, prompt), text and text.posteriors(static)
    scores = posteriors.log_likelihoods if posteriors else hmm.log_likelihoods(static)
    (graph,) = compile_prompts(hmm, [ways])
    scale = ACOUSTIC_SCALE if text else _GMM_SCALE
    path = dict(align(hmm, [0], lambda _: graph, lambda _: scores, ALIGN_BEAM, scale)).get(0)
    if path is None:
        return []
    if text and posteriors:
        match = text.match(hmm, posteriors, ways, path)
        frames, goodness = match.word_frames, match.word_scores
    else:
        by_frame = scores[np.arange(len(scores)), hmm.pdf_of[path]] - scores.max(axis=1)
        frames = segmentation(hmm, ways, path).word_frames
        goodness = np.array([scale * by_frame[start:end].mean() for start, end in frames])
    spans = np.column_stack([frames / FRAMES_PER_SECOND, goodness.clip(_WORST_SCORE)]).tolist()
    return [Segment(word, *span) for word, span in zip(lexicon.words(prompt), spans, strict=True)]
