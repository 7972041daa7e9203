"""Compile the graph for free decoding."""

from collections import Counter

from kaldi_local.graphs import compile_loop
from kaldi_local.model import Hmm
from promptsv.inputs.lexicon import Lexicon
from promptsv.steps.job import Job, write_json
from promptsv.steps.recordings import background_utterances
from promptsv.units import Splitter


def make_loop(job: Job) -> None:
    """The units are the background's, never the prompts', so that no trial affects another."""
    lexicon, told = Lexicon.load(job.input("lexicon")), job.settings["loop"]
    texts = [utterance.text or "" for utterance in background_utterances(job)]
    counts = Counter(w for text in texts for w in lexicon.words(text) if lexicon.entries.get(w))
    kind = "words" if lexicon.whole_word else told["units"]
    words = counts.most_common(told["most_words"] if kind == "words" else None)
    ways = [way for word, _ in words for way in lexicon.pronunciations(word)]
    splitter = Splitter(lexicon, kind)
    units = list(dict.fromkeys(unit for way in ways for unit in splitter.split(way)))
    graph = compile_loop(Hmm.load(job.input("model")), [[unit] for unit in units])
    job.outputs["loop"].write_bytes(graph)
    write_json(job.outputs["loop_units"], {"kind": kind, "units": list(map(" ".join, units))})
