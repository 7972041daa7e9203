"""Train and calibrate the text model."""

import logging

import numpy as np

from kaldi_local.archives import read_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from promptsv.errors import PromptsvError
from promptsv.inputs.lexicon import Lexicon
from promptsv.nnet.bands import CEPSTRA, log_spectrum
from promptsv.nnet.training import Labelled
from promptsv.pronouncing import pronounce
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.job import Job
from promptsv.steps.recordings import background_utterances
from promptsv.text.fitting import fit_text_model
from promptsv.text.held_out import Transcribed

# More than training gets to see, and under 1 GB.
_MOST_FRAMES = 10 * 3600 * FRAMES_PER_SECOND


def transcribed_background(job: Job, hmm: Hmm) -> list[Transcribed]:
    lexicon, mel_bins = Lexicon.load(job.input("lexicon")), job.settings["front_end"]["mel_bins"]
    utterances, copies = background_utterances(job), BackgroundCopies(job)
    share, rng = _MOST_FRAMES / sum(copies.clean.frames.values()), np.random.default_rng(0)

    def transcribed(key: int, alignment: np.ndarray) -> Transcribed:
        spectra = [log_spectrum(static, mel_bins).astype(np.float16) for static in copies[key]]
        speech = Labelled(str(utterances[key].speaker), spectra, hmm.pdf_of[alignment])
        return Transcribed(speech, pronounce(lexicon, str(utterances[key].text)), alignment)

    alignments = read_alignments(hmm.background_alignments)
    return [transcribed(*item) for item in alignments if rng.random() < share]


def train_text(job: Job) -> None:
    front_end, hmm = job.settings["front_end"], Hmm.load(job.input("model"))
    if front_end["cepstra"] < CEPSTRA:
        raise PromptsvError(f"The text system needs a front end with {CEPSTRA} cepstra or more.")
    recordings = transcribed_background(job, hmm)
    model = fit_text_model(hmm, recordings, front_end["mel_bins"], job.threads)
    logging.getLogger(__name__).debug("%d recordings gave %s", len(recordings), model.calibration)
    model.save(job.outputs["text_model"], hmm)
