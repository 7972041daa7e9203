"""Compile the graphs for free decoding."""

import math
from collections import Counter

from kaldi_local.graphs import compile_loop
from kaldi_local.model import Hmm
from promptsv.inputs.lexicon import Lexicon
from promptsv.steps.job import Job, write_json
from promptsv.steps.recordings import background_utterances
from promptsv.units import Splitter, Unit


def _units(job: Job) -> tuple[str, list[Unit]]:
    """The units are the background's, never the prompts', so that no trial affects another."""
    lexicon, told = Lexicon.load(job.input("lexicon")), job.settings["loop"]
    texts = [utterance.text or "" for utterance in background_utterances(job)]
    counts = Counter(w for text in texts for w in lexicon.words(text) if lexicon.entries.get(w))
    kind = "words" if lexicon.whole_word else told["units"]
    words = counts.most_common(told["most_words"] if kind == "words" else None)
    ways = [way for word, _ in words for way in lexicon.pronunciations(word)]
    splitter = Splitter(lexicon, kind)
    return kind, list(dict.fromkeys(unit for way in ways for unit in splitter.split(way)))


def make_loop(job: Job) -> None:
    """The HMM paper's loop, in which a unit costs nothing."""
    _, units = _units(job)
    graph = compile_loop(Hmm.load(job.input("model")), [[unit] for unit in units])
    job.outputs["loop"].write_bytes(graph)


def make_lattice_loop(job: Job) -> None:
    """Each of N units has the probability 1 / N.

    Units that cost nothing cut speech into very many short ones, and a lattice of those can take
    Kaldi seconds to determinise.
    """
    kind, units = _units(job)
    hmm, cost = Hmm.load(job.input("model")), math.log(len(units))
    job.outputs["lattice_loop"].write_bytes(compile_loop(hmm, [[unit] for unit in units], cost))
    write_json(job.outputs["loop_units"], {"kind": kind, "units": list(map(" ".join, units))})
