"""The speech that the text model learns from."""

from collections.abc import Sequence

import numpy as np

from kaldi_local.archives import read_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from promptsv.inputs.dataset import Utterance
from promptsv.inputs.lexicon import Lexicon
from promptsv.nnet.bands import log_spectrum
from promptsv.nnet.training import Labelled
from promptsv.pronouncing import pronounce
from promptsv.steps.degraded import BackgroundCopies
from promptsv.text.held_out import Transcribed

# More than training gets to see, and under 1 GB.
_MOST_FRAMES = 10 * 3600 * FRAMES_PER_SECOND


def transcribed_background(
    utterances: Sequence[Utterance],
    copies: BackgroundCopies,
    hmm: Hmm,
    lexicon: Lexicon,
    mel_bins: int,
) -> list[Transcribed]:
    share, rng = _MOST_FRAMES / sum(copies.clean.frames.values()), np.random.default_rng(0)

    def transcribed(key: int, alignment: np.ndarray) -> Transcribed:
        spectra = [log_spectrum(static, mel_bins).astype(np.float16) for static in copies[key]]
        speech = Labelled(str(utterances[key].speaker), spectra, hmm.pdf_of[alignment])
        return Transcribed(speech, pronounce(lexicon, str(utterances[key].text)), alignment)

    alignments = read_alignments(hmm.background_alignments)
    return [transcribed(*item) for item in alignments if rng.random() < share]
