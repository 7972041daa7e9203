"""A few alignments for the report: those of the first system's worst trial of each type."""

from collections.abc import Sequence

from kaldi_local.features import FRAMES_PER_SECOND, FrontEnd, extract
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align, successes
from promptsv.evaluation.report import AlignmentView, Segment
from promptsv.evaluation.spectrogram import spectrogram_jpeg
from promptsv.evaluation.summary import ListSummary, WorstTrial
from promptsv.inputs.audio import read_audio
from promptsv.inputs.lexicon import Lexicon
from promptsv.job_files import read_json
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import Snapshot
from promptsv.pronouncing import pronounce_transcripts
from promptsv.unscorable import REJECTING_SCORE


def example_alignments(job: Job, lists: Sequence[ListSummary]) -> list[AlignmentView]:
    trials = _worst_trials(lists)
    if not trials or "model" not in job.inputs:
        return []
    model = job.inputs["model"][0]
    hmm, rate = Hmm.load(model), read_json(job.input("rate"))
    clips = {
        utterance.id: utterance.clip for utterance in Snapshot.load(job.params.snapshot).utterances
    }
    audio = [read_audio(clips[trial.utterance], rate) for trial in trials]
    front_end = FrontEnd(**{"rate": rate} | job.params.front_ends[model.name])
    cepstra = dict(extract(front_end, enumerate(audio)))
    prompts = enumerate(trial.prompt for trial in trials)
    pronounced = pronounce_transcripts(Lexicon.load(job.input("lexicon")), prompts)
    graphs = dict(zip(pronounced, compile_prompts(hmm, list(pronounced.values())), strict=True))
    beam = job.params.config["search"]["align_beam"]
    found = align(hmm, graphs, graphs.__getitem__, lambda n: hmm.log_likelihoods(cepstra[n]), beam)

    names, views = hmm.phones.name_of, []
    for number, alignment in successes(found):
        starts = hmm.phone_starts(alignment).tolist()
        segments = [
            Segment(names[phone], start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
            for start, end in zip(starts, [*starts[1:], len(alignment)], strict=True)
            if (phone := hmm.phone_of[alignment[start]]) in names
        ]
        samples = audio[number]
        picture = spectrogram_jpeg(samples, rate)
        views.append(AlignmentView(trials[number], len(samples) / rate, picture, segments))
    return views


def _worst_trials(lists: Sequence[ListSummary]) -> list[WorstTrial]:
    """From the first list with prompts and types. A rejected trial has no alignment to show."""
    for summary in lists:
        for system in summary.systems:
            worst: dict[str, WorstTrial] = {}
            for trial in system.diagnosis.trials if system.diagnosis else []:
                if trial.prompt and trial.score > REJECTING_SCORE:
                    worst.setdefault(trial.type, trial)
            if worst:
                return list(worst.values())
    return []
