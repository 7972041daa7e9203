"""The units of free decoding, and their graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from kaldi_local.graphs import compile_loop
from kaldi_local.model import Hmm
from promptsv.data.dataset import Utterance
from promptsv.lexicon.lexicon import Lexicon
from promptsv.lexicon.units import Splitter, Unit


@dataclass(frozen=True)
class Loop:
    """Of the background's words, so that no trial's prompt affects another."""

    splitter: Splitter
    words: list[str]  # the commonest first
    counts: dict[Unit, float]

    @classmethod
    def of(
        cls, background: Iterable[Utterance], lexicon: Lexicon, kind: str, most_words: int
    ) -> Self:
        said = (word for utterance in background for word in lexicon.words(utterance.text or ""))
        splitter = Splitter(lexicon, "words" if lexicon.whole_word else kind)
        words = Counter(filter(lexicon.entries.get, said)).most_common()
        counts = defaultdict[Unit, float](float)
        for word, count in words[: most_words if splitter.kind == "words" else None]:
            ways = lexicon.pronunciations(word)
            for unit in chain.from_iterable(map(splitter.split, ways)):
                counts[unit] += count / len(ways)
        return cls(splitter, [word for word, _ in words], counts)

    def graph(self, hmm: Hmm, unigram: bool = False) -> bytes:
        """In the HMM paper's loop a unit costs nothing. Lattices need the `unigram` probabilities.

        Units that cost nothing cut speech into very many short ones, and a lattice of those can
        take Kaldi seconds to determinise.
        """
        counts = np.array([*self.counts.values()])
        costs = np.log(counts.sum() / counts) if unigram else 0
        return compile_loop(hmm, [[unit] for unit in self.counts], costs)
