"""AISHELL-1 (Bu et al., 2017; OpenSLR 33), read Mandarin, under the lattice paper's protocol.

Background speakers, targets and imposters are three separate sets. The targets are the corpus's
test speakers, and the imposters are all who are neither targets nor background.
"""

import random
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

from promptsv.audio.clip import Clip
from promptsv.audio.reading import duration
from promptsv.corpora import protocol
from promptsv.corpora.download import unpack
from promptsv.corpora.locating import INCOMPLETE, files_by_stem, find_file, find_root, values_by_id
from promptsv.corpora.protocol import GROUP_OF_GENDER, Model, by_speaker, excerpt
from promptsv.corpora.writing import report_left_out
from promptsv.data.dataset import Utterance
from promptsv.data.problems import refuse

_RESOURCE = "https://www.openslr.org/resources/33"


@dataclass(frozen=True)
class Options:
    """The paper's sizes. The numbers of trials are for each target."""

    background_speakers: int = 300
    enrollment_seconds: int = 120
    test_seconds: int = 2
    target_trials: int = 96
    imposter_trials: int = 1380
    seed: int = 0


def archives(_options: Options) -> dict[str, str]:
    return {
        f"{_RESOURCE}/data_aishell.tgz": "2f494334227864a8a8fec932999db9d8",
        f"{_RESOURCE}/resource_aishell.tgz": "957d480a0fcac85fc18e550756f624e5",
    }


def prepare(source: Path, out: Path, options: Options) -> None:
    root, genders = find_root(source, "transcript", "AISHELL-1"), {}
    pattern = "resource_aishell/lexicon.txt"  # of a separate, optional download
    for lexicon in [*root.parent.glob(pattern), *source.glob(f"*/{pattern}")][:1]:
        shutil.copyfile(lexicon, out / "lexicon.txt")
        if (listing := lexicon.with_name("speaker.info")).exists():
            genders = {f"S{n.lstrip('S')}": g.lower() for n, g in values_by_id(listing).items()}
    train, dev, test = _read_splits(root, out)
    background = [u for s in sorted(train)[: options.background_speakers] for u in train.pop(s)]
    imposters = [u for own in (*train.values(), *dev.values()) for u in own]

    def middles(utterances: Iterable[Utterance], count: int) -> list[Utterance]:
        seconds = options.test_seconds
        starts = ((u, round((duration(u.clip) - seconds) / 2, 2)) for u in utterances)
        return list(islice((excerpt(u, at, seconds) for u, at in starts if at >= 0), count))

    rng, imposter_tests, models = random.Random(options.seed), {}, []
    rng.shuffle(imposters)
    for gender in {genders.get(speaker, "") for speaker in test}:
        alike = (u for u in imposters if genders.get(str(u.speaker), "") == gender)
        imposter_tests[gender] = middles(alike, options.imposter_trials)
    for speaker, own in sorted(test.items()):
        totals = enumerate(accumulate(duration(u.clip) for u in own), 1)
        if not (count := next((n for n, held in totals if held >= options.enrollment_seconds), 0)):
            refuse(root, None, f"{speaker} says too little to enroll", "Lower enrollment_seconds")
        tests = middles(rng.sample(own[count:], len(own) - count), options.target_trials)
        tests += imposter_tests[gender := genders.get(speaker, "")]
        models.append(Model(speaker, own[:count], tests, GROUP_OF_GENDER.get(gender)))
    protocol.write_protocol(out, background, {"test": (models, {})}, genders)


def _read_splits(root: Path, out: Path) -> list[dict[str, list[Utterance]]]:
    """The transcribed utterances of train, dev and test, by speaker."""
    texts = values_by_id(find_file(root, "transcript/aishell_transcript*.txt"))
    audio = files_by_stem(root / "wav", ["wav"])
    unpacked = {Path(path).parent.name for path in audio.values()}
    for archive in sorted(root.glob("wav/*.tar.gz")):
        if archive.name.partition(".")[0] not in unpacked:
            unpack(archive, out / "wav")
    audio |= files_by_stem(out.absolute() / "wav", ["wav"])
    report_left_out(sorted(audio.keys() - texts.keys()), "they have no transcript")

    splits: dict[str, list[Utterance]] = {"train": [], "dev": [], "test": []}
    for name in sorted(audio.keys() & texts.keys()):
        split, speaker = audio[name].split("/")[-3:-1]
        if split not in splits:
            refuse(Path(audio[name]), None, "it is misplaced", "Keep it in train, dev or test")
        splits[split].append(Utterance(name, Clip(audio[name]), speaker, texts[name]))
    if not splits["test"]:
        refuse(root / "wav", None, "it has no test speakers", INCOMPLETE)
    kept = set(protocol.pronounceable([u for own in splits.values() for u in own], out))
    return [by_speaker(u for u in own if u in kept) for own in splits.values()]
