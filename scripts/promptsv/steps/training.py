"""Train a background HMM."""

import logging

import numpy as np

from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from kaldi_local.phones import PhoneSet
from kaldi_local.training import Recipe, train_hmm
from promptsv.errors import PromptsvError
from promptsv.inputs.lexicon import Lexicon
from promptsv.spelling import spell_transcripts
from promptsv.steps.job import Job, write_json
from promptsv.steps.recordings import background_utterances


def train_model(job: Job) -> None:
    """Writes the model, its alignments of the background, and a summary of what it was given."""
    settings, folder = job.settings["model"], job.outputs["model"]
    lexicon, store = (
        Lexicon.load(job.input("lexicon")),
        MatrixStore(job.inputs["background_features"]),
    )
    utterances = background_utterances(job)
    spellings = spell_transcripts(lexicon, ((key, utterances[key].text) for key in store.frames))
    if not spellings:
        raise PromptsvError("No background recording has both speech and a usable transcript.")
    states = settings["word_states" if lexicon.whole_word else "states"]
    hmm = Hmm(folder, PhoneSet(lexicon.phones, states), settings["cepstra"])
    recipe = Recipe(
        gaussians=settings["gaussians"],
        senones=0 if lexicon.whole_word else settings["senones"],
        monophone_iterations=settings["monophone_iterations"],
        triphone_iterations=settings["triphone_iterations"],
        realign_every=settings["realign_every"],
    )
    alignments = train_hmm(hmm, store, spellings, recipe, job.threads)
    write_alignments(folder / "alignments.ark.gz", alignments.items())

    def why_left_out(key: int) -> str:
        if key not in store:
            return "no speech or too short"
        return "too short for its transcript" if key in spellings else "no usable transcript"

    left_out = [
        {"utterance": utterance.id, "reason": why_left_out(key)}
        for key, utterance in enumerate(utterances)
        if key not in alignments
    ]
    if left_out:
        message = "%d of %d background recordings were left out; the report lists them"
        logging.getLogger(__name__).warning(message, len(left_out), len(utterances))
    heard = hmm.phones_in(alignments.values())
    summary = {
        "whole_word": lexicon.whole_word,
        "phones": len(lexicon.phones),
        "states": len(hmm.gaussians.sizes),
        "gaussians": len(hmm.gaussians.weights),
        "recordings": len(alignments),
        "minutes": float(np.sum([len(a) for a in alignments.values()])) / FRAMES_PER_SECOND / 60,
        "unheard_phones": [phone for phone in lexicon.phones if phone not in heard],
        "left_out": left_out,
    }
    write_json(folder / "summary.json", summary)
