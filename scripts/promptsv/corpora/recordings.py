"""A protocol for a user's recordings, which a table lists: see recordings_table.py."""

import random
import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from promptsv.base.limits import MIN_BACKGROUND_SPEAKERS, MIN_SECONDS
from promptsv.corpora import protocol
from promptsv.corpora.protocol import GROUP_OF_GENDER, Model, by_speaker, excerpt, grouped
from promptsv.corpora.recordings_table import Recording, Recordings, read_recordings
from promptsv.corpora.writing import report_left_out
from promptsv.data.dataset import Utterance, own_lexicon_file
from promptsv.data.lexicon_choice import choose_lexicon
from promptsv.data.problems import refuse
from promptsv.errors import PromptsvError

_MOST_IMPOSTER_TESTS = 1000  # for each model, so that trials grow no faster than speakers


@dataclass(frozen=True)
class Options:
    task: Literal["prompts", "near-miss", "passphrases"] = "prompts"
    background_percent: int = 50  # of the speakers
    development_percent: int = 0  # of the other speakers
    enrollment_recordings: int = 10  # at most, and never more than half of a speaker's
    enrollment_seconds: float = 0  # if not 0, in the place of a number of recordings
    test_seconds: float = 0  # if not 0, from the middle of each recording
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith("percent") and value > 99:
                raise PromptsvError(f"{name} leaves nobody to evaluate. Give 0 to 99.")
            if name.endswith("seconds") and 0 < value < MIN_SECONDS:
                raise PromptsvError(f"{name} is too short to use. Give {MIN_SECONDS} or more.")
        if self.test_seconds and self.task != "prompts":
            what = f"The task {self.task} needs a test's words, which test_seconds cuts off"
            raise PromptsvError(f"{what}. Set test_seconds to 0, or choose no task.")


def prepare(source: Path, out: Path, options: Options) -> None:
    timed = bool(options.enrollment_seconds or options.test_seconds)
    draw_protocol(source, read_recordings(source, timed), out, options)


def draw_protocol(source: Path, table: Recordings, out: Path, options: Options) -> None:
    rng, said = random.Random(options.seed), table.utterances
    if lexicon := own_lexicon_file(source.parent):
        shutil.copyfile(lexicon, out / "lexicon.txt")
    if not said[0].text:
        if options.task != "prompts":
            refuse(source, None, f"the task {options.task} needs texts", "Add a column of them")
        print(f"{source} has no column of texts, so the trials have no prompts.", file=sys.stderr)
    if options.task == "passphrases":  # the spellings of one phrase become one
        words = choose_lexicon(None, [str(u.text) for u in said], "words").words
        spellings = {words(str(u.text)): u.text for u in said}
        said = [replace(u, text=spellings[words(str(u.text))]) for u in said]

    speakers = sorted(by_speaker(said).items())
    sessions = {s: list(grouped(own, lambda u: u.session).values()) for s, own in speakers}
    # With the longest sessions enrolled, the most is left to test.
    able = {
        speaker: models
        for speaker, own in sessions.items()
        if (models := _own_models(sorted(own, key=lambda s: sum(u.seconds for u in s)), options))
    }
    chosen = _evaluated_speakers(source, table, list(able), options, rng)
    evaluated = {
        s: _own_models(rng.sample(sessions[s], len(sessions[s])), options) or able[s]
        for s in sorted(speaker for own in chosen.values() for speaker in own)
    }
    background = [u for u in said if u.speaker not in evaluated]
    if not options.background_percent:
        report_left_out([u.id for u in background], "their speakers cannot both enroll and test")
        background = []
    used = {u.id for own in evaluated.values() for m in own for u in (*m.enrollment, *m.tests)}
    unused = [u.id for u in said if u.speaker in evaluated and u.id not in used]
    report_left_out(unused, "they are too short to test, or of a session that enrolls")

    lists = {}
    for name, own in chosen.items():
        models = [model for speaker in sorted(own) for model in evaluated[speaker]]
        tests = [test for model in models for test in model.tests if test.text]
        models = _with_imposters(models, table.genders, rng)
        if options.task == "near-miss":
            lists[name] = models, protocol.near_misses(tests, source.parent, rng)
        else:
            has_prompts = tests and options.task == "prompts"
            lists[name] = models, protocol.other_texts(tests, said, rng) if has_prompts else {}
    protocol.write_protocol(out, background, lists, table.genders)


def _evaluated_speakers(
    source: Path, table: Recordings, able: list[str], options: Options, rng: random.Random
) -> dict[str, list[str]]:
    """Those of each trial list, drawn evenly from the genders."""
    speakers = Counter(u.speaker for u in table.utterances)
    rng.shuffle(able)
    able.sort(key=lambda speaker: table.genders.get(speaker, ""))
    share, least = options.background_percent / 100, 4 if options.development_percent else 2
    trained = max(round(len(speakers) * share), 1) if share else 0
    count = min(len(able), max(len(speakers) - trained, least))
    spare = sum(count > 1 for count in speakers.values()) - MIN_BACKGROUND_SPEAKERS
    if share and spare >= least:
        count = min(count, spare)
    if count < least or (share and count == len(speakers)):
        what = f"of its {len(speakers)} speakers, {len(able)} can both enroll and test"
        remedy = (
            f"List at least {least + 1} speakers, {least} of them with two or more recordings "
            "(from different sessions, if sessions are given; of one phrase, for passphrases; "
            "and long enough for enrollment_seconds and test_seconds)"
        )
        refuse(source, None, what, remedy)
    chosen = [able[index * len(able) // count] for index in range(count)]
    if not options.development_percent:
        return {"test": chosen}
    size = min(max(round(count * options.development_percent / 100), 2), count - 2)
    development = [chosen[int((index + 0.5) * count / size)] for index in range(size)]
    return {"dev": development, "test": sorted({*chosen} - {*development})}


def _own_models(sessions: list[list[Recording]], options: Options) -> list[Model]:
    """A speaker's model, or one for each passphrase, with the tests from its other sessions."""
    said = [u for session in sessions for u in session]
    phrases = grouped(said, lambda u: str(u.text) if options.task == "passphrases" else "")
    enrollments = [(phrase, _enrollment(phrases[phrase], options)) for phrase in sorted(phrases)]
    enrolled = {u.id for _, enrollment in enrollments for u in enrollment}
    tests = sorted((u for u in said if u.id not in enrolled), key=lambda u: u.id)
    if wanted := options.test_seconds:
        tests = [excerpt(u, (u.seconds - wanted) / 2, wanted) for u in tests if u.seconds >= wanted]
    models: list[Model] = []
    for phrase, enrollment in enrollments:
        taken = {u.session for u in enrollment}
        if enrollment and (own := [u for u in tests if u.session not in taken]):
            name = f"{said[0].speaker}" + (f"_p{len(models)}" if phrase else "")
            models.append(Model(name, enrollment, own, passphrase=phrase))
    return models


def _enrollment(takes: list[Recording], options: Options) -> list[Recording]:
    """From the last session on, and never from the first, which is left to test."""
    _, *sessions = grouped(takes, lambda u: u.session).values()
    enrollment: list[Recording] = []
    if missing := options.enrollment_seconds:
        for u in (u for session in reversed(sessions) for u in session):
            if u.seconds >= missing:
                last = max(missing, MIN_SECONDS)
                return [*enrollment, excerpt(u, 0, last) if last < u.seconds else u]
            enrollment.append(u)
            missing -= u.seconds
        return []
    wanted = min(options.enrollment_recordings, len(takes) // 2) or 1
    while sessions and len(enrollment) < wanted:
        enrollment += sessions.pop()
    return enrollment


def _with_imposters(
    models: Sequence[Model], genders: Mapping[str, str], rng: random.Random
) -> list[Model]:
    """They share the target's gender, if every target then has some."""
    groups = {m.speaker: GROUP_OF_GENDER.get(genders.get(m.speaker, "")) for m in models}
    sizes = Counter(groups.values())
    if None in sizes or min(sizes.values()) < 2:
        groups = dict.fromkeys(groups)
    tests = {u.id: u for model in models for u in model.tests}.values()

    @cache
    def pools(group: str | None, phrase: str | None) -> list[list[Utterance]]:
        """Takes of the passphrase are drawn apart, or other phrases would crowd them out."""
        alike = (u for u in tests if groups[str(u.speaker)] == group)
        return list(grouped(alike, lambda u: u.text == phrase).values())

    completed = []
    for model in models:
        group, imposters = groups[model.speaker], []
        for pool in pools(group, model.passphrase):
            drawn = rng.sample(pool, min(len(pool), _MOST_IMPOSTER_TESTS + len(model.tests)))
            imposters += [u for u in drawn if u.speaker != model.speaker][:_MOST_IMPOSTER_TESTS]
        imposters.sort(key=lambda u: u.id)
        completed.append(replace(model, tests=[*model.tests, *imposters], group=group))
    return completed
