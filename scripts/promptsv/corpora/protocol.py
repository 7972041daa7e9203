"""Enrollments, trials and wrong prompts for the corpora that publish none."""

import csv
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from promptsv.corpora.writing import report_left_out, trials_path, write_data_dir, write_enrollments
from promptsv.data.dataset import Utterance, own_lexicon_file
from promptsv.data.lexicon_choice import choose_lexicon
from promptsv.errors import InputError, PromptsvError
from promptsv.lexicon.lexicon import Lexicon
from promptsv.lexicon.text import characters, normalise

GROUP_OF_GENDER = {"m": "male", "f": "female"}
_SIMILAR_TEXTS, _TRIED_WORDS = 10, 100

type WrongPrompts = Mapping[str, Sequence[str]]  # by the test's id


@dataclass(frozen=True)
class Model:
    id: str
    enrollment: Sequence[Utterance]
    tests: Sequence[Utterance]  # its own speaker's and the imposters'
    group: str | None = None
    passphrase: str | None = None  # if set, the prompt of all its trials

    @property
    def speaker(self) -> str:
        return str(self.enrollment[0].speaker)


def grouped[T, K](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """In the items' order. A key without items has an empty list."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def by_speaker[U: Utterance](utterances: Iterable[U]) -> dict[str, list[U]]:
    return grouped(utterances, lambda u: str(u.speaker))


def excerpt[U: Utterance](utterance: U, start: float, seconds: float) -> U:
    """Which of its words an excerpt holds is not known."""
    start = round(start, 2)
    clip = replace(utterance.clip, start=start, end=round(start + seconds, 2))
    return replace(utterance, clip=clip, text=None)


def write_protocol(
    dataset: Path,
    background: Iterable[Utterance],
    lists: Mapping[str, tuple[Sequence[Model], WrongPrompts]],
    genders: Mapping[str, str],
) -> None:
    """Write a dataset folder's lists. Trials have prompts if the tests have texts."""
    everyone = [model for models, _ in lists.values() for model in models]
    evaluation = (u for model in everyone for u in (*model.enrollment, *model.tests))
    write_data_dir(dataset / "background", background, genders)
    write_data_dir(dataset / "eval", evaluation, genders)
    write_enrollments(dataset, {model.id: [u.id for u in model.enrollment] for model in everyone})
    for name, (models, wrong) in lists.items():
        has_prompts = any(u.text for model in models for u in model.tests)
        columns = [True, True, has_prompts, True, all(model.group for model in models)]
        with trials_path(dataset, name).open("w", encoding="utf-8", newline="") as file:
            rows = (compress(row, columns) for row in _trials(models, wrong))
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def _trials(models: Sequence[Model], wrong: WrongPrompts) -> Iterator[tuple[str | None, ...]]:
    """The header, then each pair with its right prompt or passphrase, and with its wrong ones."""
    yield "model", "utterance", "prompt", "type", "group"
    for model in models:
        for test in model.tests:
            is_target = test.speaker == model.speaker
            for prompt in (model.passphrase or test.text, *wrong.get(test.id, ())):
                kind = "target" if is_target else "imposter" if prompt else "nontarget"
                if prompt:
                    kind += "-correct" if prompt == test.text else "-wrong"
                yield model.id, test.id, prompt, kind, model.group


def _lexicon(utterances: Sequence[Utterance], folder: Path) -> Lexicon:
    """The folder's, or the language's. Failing those, whole words: a config may yet name one."""
    texts = [str(u.text) for u in utterances]
    try:
        return choose_lexicon(own_lexicon_file(folder), texts, "phones")
    except InputError:
        raise
    except PromptsvError:
        return choose_lexicon(None, texts, "words")


def pronounceable[U: Utterance](utterances: Sequence[U], folder: Path) -> list[U]:
    lexicon = _lexicon(utterances, folder)
    unknown = {text for text in {str(u.text) for u in utterances} if lexicon.faults(text)}
    why = "the lexicon lacks a word of their transcripts"
    report_left_out([u.id for u in utterances if u.text in unknown], why)
    return [u for u in utterances if u.text not in unknown]


def other_texts(
    tests: Sequence[Utterance], everything: Sequence[Utterance], rng: random.Random
) -> WrongPrompts:
    """Another text of about the same length; where all say the same, its words rotated."""
    written = {normalise(text): text for text in sorted({str(u.text) for u in everything})}
    ordered = sorted(written, key=lambda words: (len(words), rng.random()))
    places = {words: place for place, words in enumerate(ordered)}
    prompts = {}
    for test in tests:
        said = normalise(str(test.text))
        near = ordered[max(places[said] - _SIMILAR_TEXTS, 0) : places[said] + _SIMILAR_TEXTS]
        if others := [written[words] for words in near if words != said]:
            prompts[test.id] = [rng.choice(others)]
        elif len(set(said)) > 1:
            prompts[test.id] = [" ".join(said[1:] + said[:1])]
    return prompts


def near_misses(tests: Sequence[Utterance], folder: Path, rng: random.Random) -> WrongPrompts:
    """One word or Chinese character gives way to another of the tests', never to a homophone."""
    lexicon = _lexicon(tests, folder)
    said = {test.id: lexicon.words(str(test.text)) for test in tests}
    units = sorted({unit for words in said.values() for w in words for unit in characters(w)})
    sounds = {unit: set(lexicon.entries.get(unit) or lexicon.derived(unit)) for unit in units}
    prompts = {}
    for name, words in said.items():
        for new in rng.sample(units, min(len(units), _TRIED_WORDS)) if words else ():
            at = rng.randrange(len(words))
            old = rng.choice(characters(words[at]))
            prompt = " ".join([*words[:at], words[at].replace(old, new, 1), *words[at + 1 :]])
            if new != old and sounds[new].isdisjoint(sounds[old]) and not lexicon.faults(prompt):
                prompts[name] = [prompt]
                break
    return prompts
