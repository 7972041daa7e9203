"""A trial list held against the dataset's models and utterances, a whole column at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from promptsv.data.dataset import Utterance
from promptsv.data.problems import Problems, capped, firsts
from promptsv.data.spreadsheets import changed_cells, loosely
from promptsv.data.trials import TrialType, read_trials
from promptsv.errors import Problem
from promptsv.lexicon.lexicon import Lexicon

type _Models = Mapping[str, Sequence[Utterance]]

_TARGETS = (TrialType.TARGET_CORRECT, TrialType.TARGET_WRONG, TrialType.TARGET)


class TrialCheck:
    def __init__(self, path: Path, problems: Problems, notes: Problems) -> None:
        self.path, self.problems, self.notes = path, problems, notes
        self.trials = read_trials(path)
        self.lines = np.asarray(self.trials.lines)

    def _first_lines(self, heading: str) -> dict[str, int]:
        column = self.trials.columns.get(heading)
        return column.first_lines(self.lines) if column else {}

    def names(self, models: _Models, tests: Mapping[str, Utterance]) -> None:
        for kind, known, where in (("model", models, "enrollments"), ("utterance", tests, "eval/")):
            if unknown := set(self.trials.columns[kind].values).difference(known):
                for name, line in self._first_lines(kind).items():
                    if name in unknown:
                        what = f"the {kind} {name!r} is unknown"
                        self.problems.add(self.path, line, what, f"Use an id of {where}")
        spellings: dict[str, str] = {}
        for group, line in self._first_lines("group").items():
            if (spelling := spellings.setdefault(loosely(group), group)) != group:
                what = f"the group {group!r} is written {spelling!r} elsewhere"
                self.notes.add(self.path, line, what, "They are reported apart")

    def repeats(self) -> None:
        trials, what = self.trials, "the trial repeats an earlier one"
        keys = trials.pair_keys()
        keys = keys if trials.prompt is None else keys * len(trials.prompts or ()) + trials.prompt
        order = np.argsort(keys, kind="stable")
        same = np.flatnonzero(np.diff(keys[order]) == 0)
        earlier, later = order[same], order[same + 1]
        effect = "It is scored and counted each time"
        self.notes.add_shared(self.path, np.sort(self.lines[later]), what, effect)
        if trials.type is not None:
            lines = np.sort(self.lines[later[trials.type[later] != trials.type[earlier]]])
            self.problems.add_shared(self.path, lines, f"{what} with another type", "Remove one")

    def types(self, models: _Models, tests: Mapping[str, Utterance]) -> None:
        if (trials := self.trials).type is None:
            return
        claimed = [models[m][0].speaker if models.get(m) else None for m in trials.models]
        heard = [tests[u].speaker if u in tests else None for u in trials.utterances]
        numbers = {speaker: n if speaker else 0 for n, speaker in enumerate({*claimed, *heard}, 1)}
        one = np.array([numbers[speaker] for speaker in claimed], np.int32)[trials.model]
        other = np.array([numbers[speaker] for speaker in heard], np.int32)[trials.utterance]
        is_target = np.array([kind in _TARGETS for kind in TrialType])[trials.type]
        lines = self.lines[(one > 0) & (other > 0) & ((one == other) != is_target)]
        what, effect = "the trial's type disagrees with eval/utt2spk", "The type is used"
        self.notes.add_shared(self.path, lines, what, f"{effect}: correct whichever is wrong")

    def leaks(self, models: _Models, shared: Iterable[tuple[Utterance, Utterance]]) -> None:
        """`shared` are the enrollment recordings and tests that hold the same audio."""
        trials, enrolling = self.trials, defaultdict(list)
        for code, model in enumerate(trials.models):
            for utterance in models.get(model, ()):
                enrolling[utterance.id].append(code * len(trials.utterances))
        codes = {name: code for code, name in enumerate(trials.utterances)}
        twins = {m + codes[test.id]: u.id for u, test in shared for m in enrolling[u.id]}
        if twins and len(rows := np.flatnonzero(np.isin(pairs := trials.pair_keys(), [*twins]))):
            (model, test, _), twin = trials.names(rows[0]), twins[pairs[rows[0]]]
            what = f"the test recording {test!r} is also in the enrollment of {model!r}"
            what += f", as {twin!r} holds its audio" * (twin != test)
            remedy = "Remove the trial, or enroll from other recordings"
            self.problems.add_shared(self.path, self.lines[rows], what, remedy)

    def prompts(self, lexicon: Lexicon, trained_words: set[str]) -> None:
        def phones(word: str) -> set[str]:
            return {phone for way in lexicon.pronunciations(word) for phone in way}

        path, lines = self.path, self._first_lines("prompt")
        faults = (Problem(path, n, *f) for text, n in lines.items() for f in lexicon.faults(text))
        if found := changed_cells(path, lines, are_texts=True) or firsts(faults):
            self.problems += found
            return
        trained = set().union(*map(phones, trained_words & lexicon.entries.keys()))
        said = ((w, n) for text, n in lines.items() for w in lexicon.words(text))
        untrained = Problems()
        for word, line in (pair for pair in said if pair[0] not in trained_words):
            if unheard := phones(word) - trained:
                what = f"{word!r} has the phone {min(unheard)!r}, which the background never says"
                remedy = "Such a phone is barely checked: add background speech that holds it"
                untrained.add(path, line, what, remedy)
        self.notes += capped(firsts(untrained))
