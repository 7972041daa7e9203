"""A run's alignments and decodings, each under a name that a user knows it by."""

import logging
from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import read_alignments
from kaldi_local.model import Hmm
from promptsv.data.trials import TrialList, TrialType
from promptsv.evaluation.annotation import (
    Annotation,
    annotate_alignment,
    annotate_decoding,
    write_annotations,
)
from promptsv.lexicon.lexicon import Lexicon
from promptsv.pipeline.job import Job
from promptsv.scoring.shard_job import ShardJob
from promptsv.steps.search import loop_of

type Named = Iterator[tuple[str, Annotation]]


def alignments(job: Job) -> None:
    with job.publishing() as folder:
        write_annotations(folder, _named_alignments(job))


def decodings(job: Job) -> None:
    with job.publishing() as folder:
        write_annotations(folder, _named_decodings(job))


def _named_alignments(job: Job) -> Named:
    """A recording's id stands for its first prompt that the list does not call wrong."""
    trials = TrialList.load(job.input("trials") / "trials.npz")
    lexicon = Lexicon.load(job.input("lexicon"))
    is_wrong = trials.of_type(TrialType.TARGET_WRONG) | trials.of_type(TrialType.IMPOSTER_WRONG)
    for number, path in enumerate(job.inputs["alignments"]):
        shard, paths, taken = ShardJob(job.inputs, number), dict(read_alignments(path)), set()
        for row in np.unique(shard.all_trials.row[~shard.has_features]).tolist():
            _left_out(f"the trial on line {trials.line(row)}")
        first_rows = np.minimum.reduceat(shard.trials.row, shard.trials.pair_offsets[:-1])
        for pair in np.argsort(first_rows).tolist():
            _, name, prompt = trials.names(row := first_rows[pair])
            if is_wrong[row] or name in taken:
                name += f"-line-{trials.line(row)}"
            taken.add(name)
            if pair in paths:
                yield name, annotate_alignment(shard.hmm, lexicon, prompt, paths[pair])
            else:
                _left_out(name)


def _named_decodings(job: Job) -> Named:
    """Of words that sound the same, the commonest is named. A syllable goes by its phones."""
    hmm, lexicon = Hmm.load(job.input("model")), Lexicon.load(job.input("lexicon"))
    loop = loop_of(job)
    words = reversed(loop.words if loop.splitter.kind == "words" else [])
    word_of = {way: word for word in words for way in lexicon.pronunciations(word)}
    units = {hmm.phones.spelled(unit): word_of.get(unit, "_".join(unit)) for unit in loop.counts}
    missing = {key: utterance.id for key, utterance in enumerate(job.dataset.utterances)}
    for archive in job.inputs["decodings"]:
        for key, path in read_alignments(archive):
            yield missing.pop(key), annotate_decoding(hmm, units, path)
    for name in missing.values():
        _left_out(name)


def _left_out(name: str) -> None:
    logging.getLogger(__name__).warning("There is no path for %s", name)
