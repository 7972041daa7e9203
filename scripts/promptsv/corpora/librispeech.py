"""LibriSpeech (Panayotov et al., 2015; OpenSLR 12 and 31; CC BY 4.0): English audiobooks.

In the protocol `chapters`, three sentences of one chapter enroll, and short sentences of the
reader's other chapters test. So enrollment and test come from different recording sessions.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from promptsv.audio.clip import Clip
from promptsv.audio.reading import duration, read_audio
from promptsv.corpora.benchmark import edited_prompts, write_benchmark
from promptsv.corpora.locating import files_by_stem, find_root, lines_of, values_by_id
from promptsv.corpora.protocol import Model, WrongPrompts, by_speaker, grouped
from promptsv.corpora.writing import RATE, stored_utterance, write_data_dir
from promptsv.data.dataset import Utterance
from promptsv.errors import PromptsvError

_MD5 = {  # as OpenSLR publishes them
    "train-clean-5": "5df7d4e78065366204ca6845bb08f490",
    "train-clean-100": "2a93770f6d5c6c964bc36631d331a522",
    "train-clean-360": "c0e676e450a7ff2f54aeade5171606fa",
    "train-other-500": "d1a0fd59409feb2c614ce4d30c387708",
    "dev-clean": "42e2234ba48799c1f50f24a7926300a1",
    "dev-other": "c8d0bcc9cca99d4f8b62fcc847357931",
    "test-clean": "32fa31d27d2e1cad72775fee3f4849a9",
    "test-other": "fb5a50374b501bb3bac4815ee91d3135",
}
_Training = Literal["train-clean-5", "train-clean-100", "train-clean-360", "train-other-500"]
_Evaluation = Literal["test-clean", "dev-clean", "test-other", "dev-other"]
_ENROLLMENT_SECONDS, _ENROLLMENT_SENTENCES = (6, 11), 3
_TEST_SECONDS, _TESTS_A_CHAPTER = (2, 5.5), 12
_SIMILAR_TEXTS = 40
# The reported results drew their wrong prompts after those of speechocean762, from one generator.
_EARLIER_DRAWS = 3739


@dataclass(frozen=True)
class Options:
    subset: Literal[_Evaluation, "background"] = "test-clean"
    background: _Training = "train-clean-5"
    background_recordings: int = 16  # the first of each reader; 0 for all


def archives(options: Options) -> dict[str, str]:
    parts = (part for part in _MD5 if part in (options.background, options.subset))
    address = "https://www.openslr.org/resources/{}/{}.tar.gz"
    return {address.format(31 if p == "train-clean-5" else 12, p): _MD5[p] for p in parts}


def prepare(source: Path, out: Path, options: Options) -> None:
    trained, genders = _read_part(source, options.background)
    most = options.background_recordings or None
    background = [u for own in by_speaker(trained).values() for u in own[:most]]
    if options.subset == "background":
        write_data_dir(out / "background", background, genders)
        return
    evaluation, more_genders = _read_part(source, options.subset)
    genders |= more_genders
    models, tests = _models_and_tests(evaluation, genders)
    if not models:
        raise PromptsvError(f"No reader of {options.subset} has two chapters. Use all of it.")
    wrong = dict.fromkeys(("clean", "mismatch", "telephone"), _other_sentences(tests))
    wrong["edited"] = edited_prompts(tests)
    clip = {u.id: u.clip for u in evaluation}
    write_benchmark(out, background, models, wrong, genders, lambda u: read_audio(clip[u.id], RATE))


def _read_part(source: Path, part: str) -> tuple[list[Utterance], dict[str, str]]:
    """Its utterances, and all readers' genders. An L keeps readers apart from other corpora's."""
    unpacked = source / part / "LibriSpeech"  # each download has a folder, named as the part is
    root = find_root(unpacked if unpacked.is_dir() else source, part, "LibriSpeech")
    audio = files_by_stem(root / part, ["flac", "wav", "opus"])
    utterances = [
        Utterance(name, Clip(audio[name]), "L" + name.partition("-")[0], text)
        for path in sorted((root / part).glob("*/*/*.trans.txt"))
        for name, text in values_by_id(path, audio).items()
    ]
    rows = [line.split("|") for line in lines_of(root / "SPEAKERS.TXT") if line[0] != ";"]
    return utterances, {"L" + row[0].strip(): row[1].strip().lower() for row in rows if row[1:]}


def _models_and_tests(
    evaluation: Sequence[Utterance], genders: Mapping[str, str]
) -> tuple[list[Model], list[Utterance]]:
    """Imposters share the target's gender."""
    seconds = {stored_utterance(u.id, u.speaker, u.text): duration(u.clip) for u in evaluation}

    def by_chapter(least: float, most: float) -> dict[tuple[str, str], list[Utterance]]:
        chosen = (u for u in seconds if least <= seconds[u] <= most)
        return grouped(chosen, lambda u: (str(u.speaker), u.id.split("-")[1]))

    tests = [u for own in by_chapter(*_TEST_SECONDS).values() for u in own[:_TESTS_A_CHAPTER]]
    models = []
    for (reader, chapter), own in by_chapter(*_ENROLLMENT_SECONDS).items():
        gender = genders.get(reader)
        alike = (u for u in tests if genders.get(str(u.speaker)) == gender)
        met = [u for u in alike if u.id.split("-")[1] != chapter]
        if len(own) >= _ENROLLMENT_SENTENCES and any(u.speaker == reader for u in met):
            models.append(Model(f"{reader}_{chapter}", own[:_ENROLLMENT_SENTENCES], met, gender))
    return models, tests


def _other_sentences(tests: Sequence[Utterance]) -> WrongPrompts:
    """Two wrong prompts for each test, about as long as what it says."""
    rng = random.Random(1)
    rng.getrandbits(32 * _EARLIER_DRAWS)
    texts, prompts = {str(u.text) for u in tests}, {}
    for name, said in ((u.id, str(u.text)) for u in tests):
        others = sorted(texts - {said}, key=lambda other: (abs(len(other) - len(said)), other))
        prompts[name] = rng.sample(others[:_SIMILAR_TEXTS], min(2, len(others)))
    return prompts
