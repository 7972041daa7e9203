"""A recording as a page shows it: a spectrogram, with a prompt's words and their scores."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align
from promptsv.evaluation.annotation import segments
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.text.alignment import ACOUSTIC_SCALE, ALIGN_BEAM, segmentation
from promptsv.text.model import TextModel

type Features = Mapping[int, np.ndarray]  # by the number of their prompt

RATE, _WINDOW, _COLUMNS, _RANGE_DB = 16000, 320, 900, 65
# Kaldi's usual acoustic scale puts a GMM's log likelihoods on the scale of log posteriors.
_GMM_SCALE, _WORST_SCORE = 0.1, -10


def spectrogram_jpeg(samples: np.ndarray) -> bytes:
    """Time runs over the whole width, frequency upwards to half of `RATE`; dark is loud."""
    emphasised = np.pad(np.diff(samples.astype(np.float64)), (_WINDOW // 2, _WINDOW))
    starts = np.linspace(0, len(samples) - 1, _COLUMNS).astype(int)
    frames = sliding_window_view(emphasised, _WINDOW)[starts] * np.hanning(_WINDOW)
    decibels, picture = 20 * np.log10(np.abs(np.fft.rfft(frames)).T + 1e-10), io.BytesIO()
    brightness = ((decibels.max() - decibels[::-1]) / _RANGE_DB).clip(0, 1)
    Image.fromarray((255 * brightness**0.75).astype(np.uint8)).save(picture, "jpeg")
    return picture.getvalue()


def scored_words(
    model: Path, is_text: bool, lexicon_file: Path, prompts: Sequence[str], features: Features
) -> Iterator[tuple[int, dict[str, object]]]:
    """The number of each prompt that aligns, and its words with their goodness of pronunciation."""
    text, hmm = TextModel.load(model) if is_text else (None, Hmm.load(model))
    source = "the text model, as in a login" if text else f"the HMM {model.name}"
    lexicon = Lexicon.load(lexicon_file)
    ways = {n: pronounce(lexicon, prompts[n]) for n in features}
    graphs = dict(zip(ways, compile_prompts(hmm, list(ways.values())), strict=True))
    heard = {n: text.posteriors(static) for n, static in features.items() if text}
    scores = {n: own.for_alignment() for n, own in heard.items()}
    scores = scores or {n: hmm.log_likelihoods(static) for n, static in features.items()}
    scale = ACOUSTIC_SCALE if text else _GMM_SCALE
    for n, path in align(hmm, ways, graphs.__getitem__, scores.__getitem__, ALIGN_BEAM, scale):
        if text:
            match = text.match(hmm, heard[n], ways[n], path)
            frames, goodness = match.word_frames, match.word_scores
        else:
            by_frame = scores[n][np.arange(len(path)), hmm.pdf_of[path]] - scores[n].max(axis=1)
            frames = segmentation(hmm, ways[n], path).word_frames
            goodness = np.array([scale * by_frame[start:end].mean() for start, end in frames])
        words, goodness = segments(lexicon.words(prompts[n]), frames), goodness.clip(_WORST_SCORE)
        yield n, {"words": list(zip(words, goodness.tolist(), strict=True)), "source": source}
