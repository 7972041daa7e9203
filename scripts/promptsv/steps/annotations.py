"""A run's alignments and decodings, each under a name that a user knows it by."""

import logging
from collections.abc import Iterator

import numpy as np

from kaldi_local.archives import read_alignments
from kaldi_local.model import Hmm
from promptsv.data.trials import TrialList, TrialType
from promptsv.evaluation.annotation import fewest_units, segments, spoken_phones, write_annotation
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.pipeline.job import Job
from promptsv.scoring.shard_job import ShardJob
from promptsv.steps.search import loop_of
from promptsv.text.alignment import segmentation

_log = logging.getLogger(__name__)


def alignments(job: Job) -> None:
    hmm, lexicon = Hmm.load(job.input("model")), Lexicon.load(job.input("lexicon"))
    with job.publishing() as folder:
        for name, prompt, path in _named_alignments(job):
            frames = segmentation(hmm, pronounce(lexicon, prompt), path).word_frames
            words = segments(lexicon.words(prompt), frames)
            write_annotation(folder, name, len(path), words=words, phones=spoken_phones(hmm, path))


def _named_alignments(job: Job) -> Iterator[tuple[str, str, np.ndarray]]:
    """A recording's id stands for its first prompt that the list does not call wrong."""
    trials = TrialList.load(job.input("trials") / "trials.npz")
    is_wrong = trials.of_type(TrialType.TARGET_WRONG) | trials.of_type(TrialType.IMPOSTER_WRONG)
    for number, path in enumerate(job.inputs["alignments"]):
        shard, paths, taken = ShardJob(job.inputs, number), dict(read_alignments(path)), set()
        for row in np.unique(shard.all_trials.row[~shard.has_features]).tolist():
            _log.warning("There is no path for the trial on line %d", trials.line(row))
        first_rows = np.minimum.reduceat(shard.trials.row, shard.trials.pair_offsets[:-1])
        for pair in np.argsort(first_rows).tolist():
            _, name, prompt = trials.names(row := first_rows[pair])
            if is_wrong[row] or name in taken:
                name += f"-line-{trials.line(row)}"
            taken.add(name)
            if pair in paths:
                yield name, prompt, paths[pair]
            else:
                _log.warning("There is no path for %s", name)


def decodings(job: Job) -> None:
    """Of words that sound the same, the commonest is named. A syllable goes by its phones."""
    hmm, lexicon = Hmm.load(job.input("model")), Lexicon.load(job.input("lexicon"))
    loop, missing = loop_of(job), dict(enumerate(each.id for each in job.dataset.utterances))
    named = reversed(loop.words if loop.splitter.kind == "words" else [])
    word_of = {way: word for word in named for way in lexicon.pronunciations(word)}
    units = {hmm.phones.spelled(unit): word_of.get(unit, "_".join(unit)) for unit in loop.counts}
    with job.publishing() as folder:
        for archive in job.inputs["decodings"]:
            for key, path in read_alignments(archive):
                words = fewest_units(phones := spoken_phones(hmm, path), units)
                write_annotation(folder, missing.pop(key), len(path), words=words, phones=phones)
    for name in missing.values():
        _log.warning("There is no path for %s", name)
