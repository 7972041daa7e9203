"""Generated sentences in the shape of RedDots part 4: enrollment and test texts differ."""

import random
from dataclasses import dataclass
from pathlib import Path

from promptsv.corpora import demo
from promptsv.corpora.writing import write_lines
from promptsv.lexicon.english import pronounce

# A sentence takes one word from each line. Together they hold every English phone.
_GRAMMAR = [
    line.split()
    for line in (
        "the this that your our my each",
        "young brave quiet happy noisy careful proud gentle thin usual busy good",
        "farmer judge teacher boy sailor author nurse cook king pilot mother doctor",
        "found chose washed bought pushed measured painted enjoyed moved showed took brought",
        "two three five six nine twelve those some",
        "yellow green purple large shiny heavy round smooth beige cheap",
        "boxes chairs shoes toys apples books houses wheels pages jars things treasures",
    )
]


@dataclass(frozen=True)
class Options(demo.Options):
    background_recordings: int = 8
    enrollment_recordings: int = 5


def prepare(_source: None, out: Path, options: Options) -> None:
    demo.write_demo(out, options, _sentence, _sentence)
    ways = ((word, *way) for line in _GRAMMAR for word in line for way in pronounce(word))
    write_lines(out / "lexicon.txt", map(" ".join, ways))


def _sentence(rng: random.Random) -> str:
    return " ".join(map(rng.choice, _GRAMMAR))
