import numpy as np

from promptsv.nnet.network import STRIDE
from promptsv.text.alignment import aligned_trials, segmentation
from promptsv.text.model import TextModel
from promptsv.text.posteriors import Classifier, FramePosteriors
from promptsv.verifier import ENGLISH


def clearly_said(pdfs, count):
    """A step for each of the pdfs."""
    logs = np.log(0.999 * np.eye(count, dtype=np.float32)[pdfs] + 0.001 / count)
    classifier = Classifier([], np.zeros(count, np.float32))
    return FramePosteriors(classifier, logs, np.arange(STRIDE * len(pdfs)))


def test_words_are_found_where_they_were_said():
    model, hmm = TextModel.load(ENGLISH / "text")
    digits = model.digits[2], model.digits[-1]
    pause, prompt = [0] * 4 + [1] * 4 + [2] * 4, [[digit.phones] for digit in digits]
    first, second = (np.repeat(digit.pdfs, 2).tolist() for digit in digits)
    said = clearly_said([*pause, *first, *pause, *second, *pause], len(model.classifier.log_priors))
    ((_, _, alignment),) = aligned_trials(hmm, [(0, prompt)], lambda _: said)
    edges = STRIDE * np.cumsum([len(pause), len(first), len(pause), len(second)])
    assert segmentation(hmm, prompt, alignment).word_frames.ravel().tolist() == edges.tolist()
