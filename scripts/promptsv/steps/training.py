"""Choose a background's lexicon, and train an HMM on it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kaldi_local.archives import MatrixStore, write_alignments
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.importing import KaldiModel, import_hmm
from kaldi_local.mllt import train_mllt
from kaldi_local.model import Hmm
from kaldi_local.phones import SILENCE_STATES, PhoneSet, tonemes
from kaldi_local.training import Recipe, Trainer
from promptsv.base.job_files import write_json
from promptsv.data.lexicon_choice import choose_lexicon
from promptsv.errors import PromptsvError
from promptsv.learning.sizes import senones_for, state_gaussians_for
from promptsv.lexicon.lexicon import Lexicon, pronounce_transcripts
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import LEXICON_SNAPSHOT, stored
from promptsv.pipeline.stamps import confirm_unchanged


def _recipe(settings: Mapping[str, Any], phones: PhoneSet, whole_word: bool, frames: int) -> Recipe:
    states = SILENCE_STATES + len(phones.names) * phones.states
    senones, per_state = 0 if whole_word else settings["senones"], settings["state_gaussians"]
    if senones == "auto":
        senones = senones_for(frames, states)
    if per_state == "auto":
        per_state = state_gaussians_for(frames, senones or states)
    return Recipe(
        gaussians=per_state * (senones or states) or settings["gaussians"],
        senones=senones,
        monophone_iterations=settings["monophone_iterations"],
        triphone_iterations=settings["triphone_iterations"],
        realign_every=settings["realign_every"],
        equal_mixtures=bool(per_state),
    )


def lexicon(job: Job) -> None:
    source = stored(LEXICON_SNAPSHOT.format_map(job.wildcards))
    texts = [utterance.text for utterance in job.background.utterances if utterance.text]
    chosen = choose_lexicon(source.file, texts, source.units, job.params.keep_stress)
    chosen.save(job.outputs["lexicon"])
    confirm_unchanged({str(source.file): source.stamp} if source.file else {})


def hmm(job: Job) -> None:
    """Writes the model, its alignments of the background, and a summary of what it was given."""
    lexicon, settings = Lexicon.load(job.input("lexicon")), job.params.model
    folder = job.outputs["model"]
    if "kaldi" in settings:
        _write_summary(
            import_hmm(KaldiModel.of(settings["kaldi"]), lexicon.phones, folder), lexicon
        )
        return
    utterances, store = job.background.utterances, MatrixStore(job.inputs["features"])
    pronounced = pronounce_transcripts(
        lexicon, ((key, utterances[key].text) for key in store.frames)
    )
    if not pronounced:
        raise PromptsvError("No background recording has both speech and a usable transcript.")
    if job.inputs["base"]:
        base = Hmm.load(job.input("base"))
        trainer = Trainer(replace(base, folder=folder), store, pronounced, job.threads)
        alignments = train_mllt(trainer, base)
    else:
        states = settings["word_states" if lexicon.whole_word else "states"]
        names = lexicon.phones
        if settings["tonemes"] and lexicon.source == "mandarin":
            names = tuple(sorted({part for phone in names for part in tonemes(phone)}))
        hmm = Hmm(folder, PhoneSet(names, states), settings["cepstra"])
        frames = sum(store.frames[key] for key in pronounced)
        recipe = _recipe(settings, hmm.phones, lexicon.whole_word, frames)
        alignments = Trainer(hmm, store, pronounced, job.threads).train(recipe)
    hmm = Hmm.load(folder)
    write_alignments(hmm.background_alignments, alignments.items())

    def why_left_out(key: int) -> str:
        if key not in store:
            return "no speech or too short"
        return "too short for its transcript" if key in pronounced else "no usable transcript"

    left_out = [
        {"utterance": utterance.id, "reason": why_left_out(key)}
        for key, utterance in enumerate(utterances)
        if key not in alignments
    ]
    if left_out:
        message = "%d of %d background recordings were left out; the report lists them"
        logging.getLogger(__name__).warning(message, len(left_out), len(utterances))
    _write_summary(
        hmm,
        lexicon,
        recordings=len(alignments),
        minutes=sum(map(len, alignments.values())) / FRAMES_PER_SECOND / 60,
        unheard_phones=sorted(set(hmm.phones.names) - hmm.phones_in(alignments.values())),
        left_out=left_out,
    )


def _write_summary(hmm: Hmm, lexicon: Lexicon, **training: object) -> None:
    """What the report shows of a model. One from elsewhere has seen none of the background."""
    summary = {
        "whole_word": lexicon.whole_word,
        "phones": len(hmm.phones.names),
        "states": len(hmm.gaussians.sizes),
        "gaussians": len(hmm.gaussians.weights),
    }
    untrained = {"recordings": 0, "minutes": 0, "unheard_phones": [], "left_out": []}
    write_json(hmm.folder / "summary.json", summary | untrained | training)
