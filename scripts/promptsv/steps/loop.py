"""Compile the graph for free decoding."""

from collections import Counter

from kaldi_local.graphs import compile_loop
from kaldi_local.model import Hmm
from promptsv.inputs.lexicon import Lexicon
from promptsv.steps.job import Job
from promptsv.steps.recordings import background_utterances


def make_loop(job: Job) -> None:
    """The words are the background's, never the prompts', so that no trial affects another."""
    lexicon = Lexicon.load(job.input("lexicon"))
    texts = [utterance.text or "" for utterance in background_utterances(job)]
    counts = Counter(w for text in texts for w in lexicon.words(text) if lexicon.entries.get(w))
    words = [word for word, _ in counts.most_common(job.settings["loop"]["most_words"])]
    units = [lexicon.pronunciations(word) for word in words]
    job.outputs["loop"].write_bytes(compile_loop(Hmm.load(job.input("model")), units))
