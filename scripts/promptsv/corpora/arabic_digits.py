"""The digits of Arabic Speech Commands (Ghandoura, Hjabo and Al Dakkak, 2021; CC BY 4.0).

Isolated digits are joined into strings. Every other speaker is background. The task `digits` has
the shape of RSR2015 Part III, and `passphrases` that of RedDots' text-dependent enrollment.
"""

import random
import re
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np

from promptsv.audio.clip import Clip
from promptsv.audio.reading import read_audio
from promptsv.corpora.benchmark import edited_prompts, write_benchmark
from promptsv.corpora.locating import INCOMPLETE, files_by_stem, find_root
from promptsv.corpora.protocol import Model, WrongPrompts
from promptsv.corpora.writing import RATE, stored_utterance
from promptsv.data.dataset import Utterance
from promptsv.data.problems import refuse
from promptsv.lexicon.text import DIGIT_NAMES

_REPOSITORY = "https://github.com/abdulkaderghandoura/arabic-speech-commands-dataset"
_TAKES = range(10)
_FOLDS = ((0, 3, 6), (1, 4, 7), (2, 5, 8))  # the takes that each model enrolls
_PASSPHRASES = ("four one seven", "nine zero two", "three eight five", "six six one")
_GROUP = "all"  # the corpus gives no genders


@dataclass(frozen=True)
class Options:
    task: Literal["digits", "passphrases"] = "digits"


def archives(_options: Options) -> dict[str, None]:
    return {f"{_REPOSITORY}/archive/master.zip": None}


def prepare(source: Path, out: Path, options: Options) -> None:
    root = find_root(source, "seven", "Arabic Speech Commands")
    clips = {
        (match[1], int(match[2]) - 1, digit): Clip(path)
        for digit in DIGIT_NAMES
        for name, path in files_by_stem(root / digit, ["wav", "flac"]).items()
        if (match := re.fullmatch(r"\d*(\d\d)_NO_(\d+)", name))
    }
    if len(speakers := sorted({speaker for speaker, _, _ in clips})) < 2:
        refuse(root, None, "fewer than two speakers were found", INCOMPLETE)
    for speaker, take, digit in sorted({*product(speakers, _TAKES, DIGIT_NAMES)} - {*clips}):
        what = f"take {take + 1} of {digit!r} by speaker {speaker} is absent"
        refuse(root, None, what, INCOMPLETE)
    read = lru_cache(maxsize=len(_TAKES) * len(DIGIT_NAMES))(partial(read_audio, rate=RATE))

    def joined(u: Utterance) -> np.ndarray:
        speaker, take = str(u.speaker), int(u.id.partition("t")[2][0])
        return np.concatenate([read(clips[speaker, take, word]) for word in str(u.text).split()])

    rng = random.Random(1)
    background, models = _digit_strings(speakers, rng)
    wrong: dict[str, WrongPrompts] = {"clean": {}}
    if options.task == "digits":
        wrong = _wrong_prompts({u for model in models for u in model.tests}, rng)
    else:
        models = _passphrase_models(speakers[1::2])
    write_benchmark(out, background, models, wrong | {"mismatch": wrong["clean"]}, {}, joined)


def _string(speaker: str, name: str, words: list[str]) -> Utterance:
    """The digit after the name's t is the take that its words are joined from."""
    return stored_utterance(f"{speaker}-{name}", speaker, " ".join(words))


def _digit_strings(speakers: list[str], rng: random.Random) -> tuple[list[Utterance], list[Model]]:
    """The background, and models that enroll three ten-digit strings and test five-digit ones."""
    background, models = [], []
    tests: list[list[Utterance]] = [[] for _ in _FOLDS]  # filled as speakers are added
    for index, speaker in enumerate(speakers):
        long = [_string(speaker, f"t{n}", rng.sample(DIGIT_NAMES, 10)) for n in _TAKES]
        if index % 2 == 0:
            background += long
            continue
        orders = [rng.sample(DIGIT_NAMES, 10) for _ in _TAKES]
        for fold, enrolled in enumerate(_FOLDS):
            for n in (n for n in _TAKES if n not in enrolled):
                tests[fold].append(_string(speaker, f"t{n}a", orders[n][:5]))
                tests[fold].append(_string(speaker, f"t{n}b", orders[n][5:]))
            enrollment = [long[n] for n in enrolled]
            models.append(Model(f"{speaker}_{fold}", enrollment, tests[fold], _GROUP))
    return background, models


def _wrong_prompts(tests: set[Utterance], rng: random.Random) -> dict[str, WrongPrompts]:
    """Two for each test, by trial list."""

    def other_digits(text: str) -> str:
        while (prompt := " ".join(rng.sample(DIGIT_NAMES, 5))) == text:
            pass
        return prompt

    def one_digit_off(text: str) -> str:
        words = text.split()
        words[rng.randrange(len(words))] = rng.choice([d for d in DIGIT_NAMES if d not in words])
        return " ".join(words)

    texts = sorted((u.id, str(u.text)) for u in tests)
    return {
        name: {test: [draw(text), draw(text)] for test, text in texts}
        for name, draw in (("clean", other_digits), ("near-miss", one_digit_off))
    } | {"edited": edited_prompts(tests)}


def _passphrase_models(speakers: list[str]) -> list[Model]:
    """Three takes of a phrase enroll, and every model meets all other takes of all phrases."""
    models, tests = [], []
    for speaker, (p, phrase) in product(speakers, enumerate(_PASSPHRASES)):
        said = [_string(speaker, f"p{p}t{n}", phrase.split()) for n in _TAKES]
        tests += said[3:]
        models.append(Model(f"{speaker}_p{p}", said[:3], tests, _GROUP, phrase))
    return models
