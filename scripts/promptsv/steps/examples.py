"""A few alignments for the report: those of the first system's worst trial of each type."""

from collections.abc import Sequence

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align, successes
from promptsv.evaluation.report import AlignmentView, Segment
from promptsv.evaluation.spectrogram import spectrogram_jpeg
from promptsv.evaluation.summary import ListSummary, WorstTrial
from promptsv.inputs.audio import read_audio
from promptsv.inputs.lexicon import Lexicon
from promptsv.spelling import spell_transcripts
from promptsv.steps.job import Job, read_json
from promptsv.steps.recordings import eval_utterances


def example_alignments(job: Job, lists: Sequence[ListSummary]) -> list[AlignmentView]:
    trials = _worst_trials(lists)
    if not trials or "model" not in job.inputs:
        return []
    hmm, store = Hmm.load(job.inputs["model"][0]), MatrixStore(job.inputs["eval_features"])
    utterances, rate = eval_utterances(job), read_json(job.input("rate"))
    key_of = {utterance.id: key for key, utterance in enumerate(utterances)}
    keys = [key_of[trial.utterance] for trial in trials]
    prompts = enumerate(trial.prompt for trial in trials)
    spellings = spell_transcripts(Lexicon.load(job.input("lexicon")), prompts)
    graphs = dict(zip(spellings, compile_prompts(hmm, list(spellings.values())), strict=True))
    beam = job.settings["config"]["search"]["align_beam"]
    found = align(
        hmm, graphs, graphs.__getitem__, lambda n: hmm.log_likelihoods(store[keys[n]]), beam
    )

    names, views = {number: name for name, number in hmm.phones.ids.items()}, []
    for number, alignment in successes(found):
        starts = hmm.phone_starts(alignment).tolist()
        segments = [
            Segment(names[phone], start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
            for start, end in zip(starts, [*starts[1:], len(alignment)], strict=True)
            if (phone := hmm.phone_of[alignment[start]]) in names
        ]
        samples = read_audio(utterances[keys[number]].clip, rate)
        picture = spectrogram_jpeg(samples, rate)
        views.append(AlignmentView(trials[number], len(samples) / rate, picture, segments))
    return views


def _worst_trials(lists: Sequence[ListSummary]) -> list[WorstTrial]:
    """From the first list with prompts and types."""
    for summary in lists:
        for system in summary.systems:
            worst: dict[str, WorstTrial] = {}
            for trial in system.diagnosis.trials if system.diagnosis else []:
                if trial.prompt:
                    worst.setdefault(trial.type, trial)
            if worst:
                return list(worst.values())
    return []
