"""speechocean762 (Zhang et al., 2021; OpenSLR 101; CC BY 4.0): English read by Mandarin speakers.

The protocol has the shape of RedDots part 4 with text-independent enrollment: ten of a speaker's
sentences enroll and the other ten test, and then the other way round.
"""

import random
import shutil
from pathlib import Path

from promptsv.audio.clip import Clip
from promptsv.audio.reading import read_audio
from promptsv.corpora.benchmark import edited_prompts, write_benchmark
from promptsv.corpora.locating import INCOMPLETE, files_by_stem, find_file, find_root, values_by_id
from promptsv.corpora.protocol import Model, WrongPrompts, by_speaker, grouped
from promptsv.corpora.writing import RATE, stored_utterance
from promptsv.data.dataset import Utterance, read_genders
from promptsv.data.problems import refuse

EVALUATION_SPEAKERS = """
    0003 0024 0092 0094 0111 0112 0114 0149 0157 0457 0461 0567 0811 0981 1037 1046 1075 1099
    1135 1181 1228 1293 1404 1408 1465 1501 1503 2014 2016 2027 2031 2116 2355 2438 2448 2488
    2892 2917 3007 3014 3075 3214 5015 5017 5072 5406 5432 5547 6902 8063 8153 8584 9101 9553
    9558 9601 9608 9612 9618 9626 9629 9635 9647
"""
_ADULT_AGE = 16


def archives(_options: object) -> dict[str, None]:
    return {"https://www.openslr.org/resources/101/speechocean762.tar.gz": None}


def prepare(source: Path, out: Path, _options: object) -> None:
    root = find_root(source, "WAVE", "speechocean762")
    audio = files_by_stem(root / "WAVE", ["wav", "flac", "opus"])
    background = _read_split(root / "train", audio, None)
    evaluation = _read_split(root / "test", audio, set(EVALUATION_SPEAKERS.split()))
    if not evaluation:
        refuse(root / "test", None, "it lacks the protocol's speakers", INCOMPLETE)
    genders = read_genders(root / "train") | read_genders(root / "test")
    models = _models(evaluation, genders, values_by_id(root / "test/spk2age"))
    wrong = dict.fromkeys(("clean", "mismatch"), _other_sentences(evaluation))
    wrong["edited"] = edited_prompts(evaluation)
    clip = {u.id: Clip(audio[u.id.partition("-")[2]]) for u in (*background, *evaluation)}
    write_benchmark(out, background, models, wrong, genders, lambda u: read_audio(clip[u.id], RATE))
    shutil.copyfile(find_file(root, "resource/lexicon.txt"), out / "lexicon.txt")


def _read_split(folder: Path, audio: dict[str, str], speakers: set[str] | None) -> list[Utterance]:
    texts, owners = values_by_id(folder / "text"), values_by_id(folder / "utt2spk")
    own = sorted((name, s) for name, s in owners.items() if speakers is None or s in speakers)
    if lacking := [name for name, _ in own if name not in audio or name not in texts]:
        refuse(folder / "utt2spk", None, f"{lacking[0]} lacks its audio or text", INCOMPLETE)
    return [stored_utterance(f"{s}-{name}", s, texts[name]) for name, s in own]


def _models(said: list[Utterance], genders: dict[str, str], ages: dict[str, str]) -> list[Model]:
    """Imposters share the target's gender and age group."""
    models = []
    tests: dict[tuple[str, int], list[Utterance]] = {}  # filled as speakers are added
    for speaker, own in by_speaker(said).items():
        group = genders[speaker] + ("-child" if int(ages[speaker]) < _ADULT_AGE else "-adult")
        for fold in (0, 1):
            tests.setdefault((group, fold), []).extend(own[1 - fold :: 2])
            models.append(Model(f"{speaker}_{fold}", own[fold::2], tests[group, fold], group))
    return models


def _other_sentences(evaluation: list[Utterance]) -> WrongPrompts:
    """Two wrong prompts for each utterance, about as long as what it says."""
    rng = random.Random(1)
    lengths = {str(u.text): min(max(len(str(u.text).split()), 3), 10) for u in evaluation}
    alike = grouped(sorted(lengths), lengths.get)
    choices = {u.id: [t for t in alike[lengths[str(u.text)]] if t != u.text] for u in evaluation}
    return {name: rng.sample(texts, min(2, len(texts))) for name, texts in choices.items()}
