"""Train the text model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kaldi_local.archives import read_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from promptsv.data.dataset import Utterance
from promptsv.errors import PromptsvError
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.lexicon.mandarin import before_third_tone
from promptsv.nnet.bands import CEPSTRA
from promptsv.nnet.training import Labelled
from promptsv.pipeline.job import Job
from promptsv.steps.degraded import BackgroundCopies
from promptsv.text.digits import digit_states
from promptsv.text.evidence import spelling
from promptsv.text.fitting import fit_text_model
from promptsv.text.held_out import Transcribed
from promptsv.text.spectrum import frames_near_sound, speech_spectrum
from promptsv.verifier.prompts import choose_words, drawn_words, login_lexicon


def train(job: Job) -> None:
    if job.params.front_end["cepstra"] < CEPSTRA:
        raise PromptsvError(f"The text system needs a front end with {CEPSTRA} cepstra or more.")
    hmm, lexicon = Hmm.load(job.input("model")), Lexicon.load(job.input("lexicon"))
    utterances, bins = job.background.utterances, job.params.front_end["mel_bins"]
    has_pitch = job.params.front_end.get("pitch", False)
    copies = BackgroundCopies(job.inputs["features"], job.inputs["degraded"])
    recordings = transcribed_background(
        utterances, copies, hmm, lexicon, bins, job.params.hours, has_pitch
    )
    drawn = _drawn_spellings(utterances, lexicon)
    model = fit_text_model(hmm, recordings, drawn, bins, job.params.batches)
    replace(model, digits=digit_states(hmm, lexicon)).save(job.outputs["model"], hmm)


def _drawn_spellings(utterances: Sequence[Utterance], lexicon: Lexicon) -> set[str]:
    """Of the words that a verifier of this background draws its prompts from."""
    transcripts = [(str(u.speaker), u.text) for u in utterances if u.text]
    own, lexicon = choose_words(lexicon, transcripts), login_lexicon(lexicon)
    words = [lexicon.pronunciations(word) for word in drawn_words(lexicon, own)]
    if lexicon.source == "mandarin":
        return {spelling(ways) for word in words for ways in (word, before_third_tone(word))}
    return set(map(spelling, words))


def transcribed_background(
    utterances: Sequence[Utterance],
    copies: BackgroundCopies,
    hmm: Hmm,
    lexicon: Lexicon,
    mel_bins: int,
    hours: float,
    has_pitch: bool = False,
) -> list[Transcribed]:
    """A sample of about so many hours, if there are more. Long pauses are shortened."""
    share = hours * 3600 * FRAMES_PER_SECOND / sum(copies.clean.frames.values())
    rng = np.random.default_rng(0)

    def transcribed(key: int, alignment: np.ndarray) -> Transcribed:
        spectra = [speech_spectrum(static, mel_bins, has_pitch) for static in copies[key]]
        kept = hmm.is_voiced[alignment]
        kept[hmm.phone_starts(alignment)] = kept[frames_near_sound(spectra[0])] = True
        spectra, alignment = [each[kept].astype(np.float16) for each in spectra], alignment[kept]
        speech = Labelled(str(utterances[key].speaker), spectra, hmm.pdf_of[alignment])
        return Transcribed(speech, pronounce(lexicon, str(utterances[key].text)), alignment)

    alignments = read_alignments(hmm.background_alignments)
    return [transcribed(*item) for item in alignments if rng.random() < share]
