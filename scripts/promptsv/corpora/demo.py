"""Generated digit strings in the shape of RSR2015 Part III: ten digits enroll, five test.

The other generated corpus has the same speakers and protocol.
"""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from promptsv.corpora.protocol import GROUP_OF_GENDER, Model, write_protocol
from promptsv.corpora.synthesis import synthesise
from promptsv.corpora.writing import store_audio, stored_utterance
from promptsv.data.dataset import SYNTHETIC_MARKER, Utterance
from promptsv.errors import PromptsvError
from promptsv.lexicon.text import DIGIT_NAMES

type TextSource = Callable[[random.Random], str]


@dataclass(frozen=True)
class Options:
    """The counts of recordings are for each speaker."""

    background_speakers: int = 24
    background_recordings: int = 6
    speakers: int = 12
    enrollment_recordings: int = 3
    test_recordings: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "seed" and not 1 <= value <= 1000:
                raise PromptsvError(f"The demo's option {name} is {value}. Give 1 to 1000.")


def prepare(_source: None, out: Path, options: Options) -> None:
    def digits(count: int, rng: random.Random) -> str:
        return " ".join(rng.sample(DIGIT_NAMES, count))

    write_demo(out, options, partial(digits, 10), partial(digits, 5))


def write_demo(out: Path, size: Options, training_text: TextSource, test_text: TextSource) -> None:
    """Every model meets each test of its gender, with the right prompt and with a wrong one."""
    rng = random.Random(size.seed)
    numbers = range(size.background_speakers + size.speakers)
    voices = {f"s{number:02}": number + 2000 * size.seed for number in numbers}
    genders = {speaker: "mf"[voice % 2] for speaker, voice in voices.items()}

    def script(speaker: str, kind: str, count: int, text: TextSource) -> list[Utterance]:
        return [stored_utterance(f"{speaker}-{kind}{n}", speaker, text(rng)) for n in range(count)]

    def record(u: Utterance) -> None:
        take = int(u.id.partition("-")[2][1:])
        store_audio(out, u, synthesise(str(u.text), voices[str(u.speaker)], take))

    def wrong_prompt(test: Utterance) -> str:
        """From one word to all of them come from another text, so that some are hard to tell."""
        said = str(test.text).split()
        words = list(said)
        while words == said:
            other = test_text(rng).split()
            for place in rng.sample(range(len(said)), rng.randint(1, len(said))):
                words[place] = other[place]
        return " ".join(words)

    trained, evaluated = list(voices)[: -size.speakers], list(voices)[-size.speakers :]
    count = size.background_recordings
    background = [u for s in trained for u in script(s, "b", count, training_text)]
    tests = [u for s in evaluated for u in script(s, "t", size.test_recordings, test_text)]
    models = []
    for speaker in evaluated:
        enrollment = script(speaker, "e", size.enrollment_recordings, training_text)
        met = [test for test in tests if genders[str(test.speaker)] == genders[speaker]]
        models.append(Model(speaker, enrollment, met, GROUP_OF_GENDER[genders[speaker]]))
    wrong = {test.id: [wrong_prompt(test)] for test in tests}
    write_protocol(out, background, {"test": (models, wrong)}, genders)
    with ThreadPoolExecutor(2) as pool:  # one filters a recording while eSpeak says the next
        list(pool.map(record, [*background, *tests, *(u for m in models for u in m.enrollment)]))
    (out / SYNTHETIC_MARKER).touch()
