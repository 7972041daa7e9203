"""Whether one recording says a text, by the scoring code of the `text` system."""

from dataclasses import dataclass

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from kaldi_local.session import Session
from promptsv.pronouncing import pronounce
from promptsv.text.evidence import evidence, segmentation
from promptsv.verifier.folder import Models
from promptsv.verifier.results import Word

_ORDER_MARGIN = 10  # in summed log likelihood: a few frames of the wrong sound


@dataclass(frozen=True, eq=False)
class TextMatch:
    llr: float
    words: tuple[Word, ...]
    is_out_of_order: bool


def match_text(models: Models, session: Session, static: np.ndarray, text: str) -> TextMatch | None:
    """None if the recording has too few frames for the words."""
    posteriors, pronunciations = models.text.posteriors(static), pronounce(models.lexicon, text)
    alignment = session.align(pronunciations, posteriors.log_likelihoods)
    if alignment is None:
        return None
    found = evidence(models.hmm, posteriors, pronunciations, alignment)
    times, scores = (found.word_frames / FRAMES_PER_SECOND).tolist(), 0 - found.word_gaps
    words = zip(models.lexicon.words(text), times, scores.tolist(), strict=True)
    return TextMatch(
        float(models.text.calibration(found.measures)),
        tuple(Word(word, start, end, score) for word, (start, end), score in words),
        _is_out_of_order(
            models.hmm, session, posteriors.log_likelihoods, pronunciations, alignment
        ),
    )


def _is_out_of_order(
    hmm: Hmm, session: Session, likelihoods: np.ndarray, said: Pronunciations, alignment: np.ndarray
) -> bool:
    """Whether any two neighbouring words fit their stretch clearly better the other way round.

    The text's score hardly notices when one of the two is short.
    """
    spans = segmentation(hmm, said, alignment).word_frames
    starts, ends = [0, *spans[:, 1]], [*spans[:, 0], len(likelihoods)]
    for first in range(len(said) - 1):
        # A misplaced word pushes its neighbours aside, so they are aligned again too.
        low, high = max(first - 1, 0), min(first + 3, len(said))
        frames = slice(starts[low], ends[high])
        rival_words = [*said[low:first], said[first + 1], said[first], *said[first + 2 : high]]
        swapped = session.align(rival_words, likelihoods[frames])
        if swapped is not None:
            paths = hmm.pdf_of[np.column_stack([alignment[frames], swapped])]
            own, rival = np.take_along_axis(likelihoods[frames], paths, axis=1).sum(axis=0)
            if rival > own + _ORDER_MARGIN:
                return True
    return False
