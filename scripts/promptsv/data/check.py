"""Everything that can be found wrong with a dataset before any training."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from promptsv.base import limits
from promptsv.data import dataset
from promptsv.data.dataset import Utterance
from promptsv.data.lexicon_choice import choose_lexicon
from promptsv.data.problems import Problems, capped, firsts, refuse
from promptsv.data.spreadsheets import changed_cells, loosely
from promptsv.data.survey import AudioSurvey
from promptsv.data.trials import TrialList, TrialType, read_trials
from promptsv.errors import InputError, Problem, PromptsvError
from promptsv.lexicon.lexicon import Lexicon

_TARGETS = (TrialType.TARGET_CORRECT, TrialType.TARGET_WRONG, TrialType.TARGET)
_MOST_UNKNOWN = 0.05  # of the transcripts; more point to a wrong lexicon, and not to stray words


def check_dataset(
    folder: Path,
    backgrounds: Sequence[Path] | None = None,
    lexicon_file: Path | None = None,
    units: str = "auto",
    keep_stress: bool = False,
    allow_commands: bool = False,
    threads: int = 1,
    least_speakers: int = 0,
) -> list[Problem]:
    """Raise an InputError with all problems, or return the notes, which do not stop a run.

    `backgrounds` are the dataset folders whose background/ are combined; by default, this one's.
    Together they must hold `least_speakers` with two usable recordings each.
    """
    if not folder.is_dir():
        raise PromptsvError(f"{folder} is not a folder. Give the path of a dataset.")
    sources = [folder] if backgrounds is None else backgrounds
    check = _Check(folder, sources, allow_commands, threads)
    check.background_audio(least_speakers)
    check.enrollments()
    if texts := [u.text for u in check.training if u.text]:
        with check.problems.gathering(sources[0] / "background/text"):
            lexicon_file = lexicon_file or dataset.own_lexicon_file(sources[0])
            check.lexicon = choose_lexicon(lexicon_file, texts, units, keep_stress)
        check.transcripts()
    check.trial_lists()
    check.sides_apart()
    if check.problems:
        raise InputError(capped(check.problems))
    return check.notes


class _Check:
    """A dataset's lists, and what has been found in them so far."""

    def __init__(self, folder: Path, sources: Iterable[Path], commands: bool, threads: int) -> None:
        self.folder, self.problems, self.notes = folder, Problems(), Problems()
        self.background = {s / "background": self._read_background(s, commands) for s in sources}
        self.training = [u for utterances in self.background.values() for u in utterances]
        listed = dataset.read_data_dir(folder / "eval", commands, self.problems)
        self.listed = {u.id: u for u in listed}
        # Where wav.scp has faults, ids that seem unknown would only repeat them.
        self.ids_known = not any(Path(p.file).parent == folder / "eval" for p in self.problems)
        for data_dir in [*self.background, folder / "eval"]:
            dataset.read_genders(data_dir, self.problems)
        self.entries = dataset.enrollment_entries(folder, self.problems)
        self.models = {m: self._known(ids) for m, (_, ids) in self.entries.items()}
        self.enrolled = {u for utterances in self.models.values() for u in utterances}
        has_segments = any(u.clip.is_segment for u in (*self.training, *listed))
        self.audio = AudioSurvey(threads, has_segments)
        self.lexicon: Lexicon | None = None
        self.phones: set[str] = set()  # that the background says

    def _known(self, ids: Iterable[str]) -> list[Utterance]:
        return [self.listed[name] for name in ids if name in self.listed]

    def _read_background(self, source: Path, allow_commands: bool) -> list[Utterance]:
        folder, add = source / "background", self.problems.add
        if not folder.is_dir():
            remedy = "Add it, or name other corpora under the dataset's `background` setting"
            add(source, None, "there is no background folder", remedy)
            return []
        utterances = dataset.read_data_dir(folder, allow_commands, self.problems)
        faulty = {problem.file for problem in self.problems}
        if not utterances and faulty.isdisjoint([folder / "wav.scp", folder / "segments"]):
            add(folder / "wav.scp", None, "is empty", "List the recordings")
        for name, value in (("text", "text"), ("utt2spk", "speaker")):
            lacking = [u for u in utterances if getattr(u, value) is None]
            remedy = f"Give each background utterance a line with its id and its {value}"
            if len(lacking) < len(utterances):
                for u in lacking:
                    add(folder / "wav.scp", u.clip_line, f"{u.id!r} is not in {name}", remedy)
            elif lacking and name != "text" and folder / name not in faulty:
                add(folder / name, None, "is missing or empty", remedy)
        return utterances

    def _listen(self, data_dir: Path, used: Iterable[Utterance], effect: str) -> None:
        """A problem for what cannot be read, and a note with its effect for what cannot be used."""
        self.audio.add(ordered := sorted(used, key=lambda u: (u.clip_line or 0, u.id)))
        for u in ordered:
            if fault := self.audio.faults.get(u.clip):
                self.problems.add(data_dir / "wav.scp", u.clip_line, fault.what, fault.remedy)
            elif reason := self.audio.unusable.get(u.clip):
                what = f"{u.id!r} is unusable ({reason})"
                self.notes.add(data_dir / "wav.scp", u.clip_line, what, effect)

    def background_audio(self, least_speakers: int) -> None:
        recordings: Counter[str | None] = Counter()
        for data_dir, utterances in self.background.items():
            self._listen(data_dir, utterances, "It is left out of training")
            speakers = [u.speaker for u in utterances if u.clip not in self.audio.unusable]
            recordings.update(speakers)
            if utterances and not speakers:
                remedy = "Supply recordings that hold speech"
                self.problems.add(data_dir / "wav.scp", None, "no recording is usable", remedy)
        count = sum(number > 1 for number in recordings.values())
        if recordings and None not in recordings and count < least_speakers:
            what = f"the background has {count} speaker{'s' * (count != 1)} with two or more "
            what += f"usable recordings, and the default systems need {least_speakers}"
            remedy = "Add speakers (10 or more are advised), or run only the papers' systems"
            self.problems.add(next(iter(self.background)) / "utt2spk", None, what, remedy)

    def enrollments(self) -> None:
        path, add = self.folder / "enrollments", self.problems.add
        self._listen(self.folder / "eval", self.enrolled, "It is left out of enrollment")
        if not self.entries and all(problem.file != path for problem in self.problems):
            add(path, None, "is empty", "Write MODEL UTTERANCE ... lines")
        for model, (line, ids) in self.entries.items() if self.ids_known else ():
            reasons = {u.id: self.audio.unusable.get(u.clip) for u in self.models[model]}
            for unknown in (u for u in ids if u not in reasons):
                add(path, line, f"the utterance {unknown!r} is unknown", "Use an id of eval/")
            if ids and all(map(reasons.get, ids)):
                what = f"{model!r} has no usable recording ({ids[0]}: {reasons[ids[0]]})"
                add(path, line, what, "Enroll it from recordings that hold speech")
            if len(speakers := sorted({u.speaker for u in self.models[model] if u.speaker})) > 1:
                what = f"{model!r} is enrolled from several speakers ({', '.join(speakers)})"
                self.notes.add(path, line, what, "Check this line and eval/utt2spk")

    def transcripts(self) -> None:
        """A background may have none at all, but not lack those of one of its corpora."""
        for data_dir, utterances in self.background.items():
            if utterances and not any(u.text for u in utterances):
                what = "is missing or empty, while another part of the background has transcripts"
                remedy = "Add it, or leave this corpus out of the background"
                self.problems.add(data_dir / "text", None, what, remedy)
        if lexicon := self.lexicon:
            words = set().union(*map(lexicon.words, {u.text or "" for u in self.training}))
            ways = (way for word in words for way in lexicon.entries.get(word, ()))
            self.phones = set(" ".join(ways).split())
            for data_dir, said in [*self.background.items(), (self.folder / "eval", self.enrolled)]:
                self._check_words(data_dir / "text", said, lexicon)

    def _check_words(self, path: Path, said: Iterable[Utterance], lexicon: Lexicon) -> None:
        """A few with unknown words are only noted: those count as having no transcript."""
        texts = sorted((u.text_line or 0, u.text) for u in said if u.text)
        faults_of = cache(lambda text: lexicon.faults(text, limits.MAX_TRANSCRIPT_WORDS))
        faults = [Problem(path, line, *fault) for line, text in texts for fault in faults_of(text)]
        unknown = [fault for fault in faults if fault.remedy == lexicon.remedy]
        if 0 < (count := len({fault.line for fault in unknown})) <= _MOST_UNKNOWN * len(texts):
            what = f"unknown words are in {count:,} of {len(texts):,} transcripts"
            self.notes.add(path, None, what, "Their recordings serve only where no text is needed")
            self.notes += capped(firsts(unknown))
            faults = [fault for fault in faults if fault.remedy != lexicon.remedy]
        self.problems += firsts(faults)

    def trial_lists(self) -> None:
        files, tested = [], set()
        with self.problems.gathering(self.folder):
            if not (files := list(dataset.trial_lists(self.folder).values())):
                remedy = "Add trials/LIST.tsv with the columns model, utterance, prompt and type"
                refuse(self.folder, None, "there is no trial list", remedy)
        for path in files:
            with self.problems.gathering(path):
                trials = read_trials(path)
                self.audio.add(tests := self._known(trials.utterances))
                tested.update(tests)
                if self.ids_known and self.models:
                    for check in (self._names, self._repeats, self._types, self._leaks):
                        check(path, trials)
                if self.lexicon:
                    self._prompts(path, trials.first_lines("prompt"), self.lexicon)
        self._listen(self.folder / "eval", tested, "Its trials get the rejecting score")

    def _names(self, path: Path, trials: TrialList) -> None:
        for kind, known in (("model", self.models), ("utterance", self.listed)):
            remedy = "Use a model of enrollments" if kind == "model" else "Use an id of eval/"
            unknown = set(trials.columns[kind].values).difference(known)
            for name, line in trials.first_lines(kind).items() if unknown else ():
                if name in unknown:
                    self.problems.add(path, line, f"the {kind} {name!r} is unknown", remedy)
        spellings: dict[str, str] = {}
        for group, line in trials.first_lines("group").items():
            if (spelling := spellings.setdefault(loosely(group), group)) != group:
                what = f"the group {group!r} is written {spelling!r} elsewhere"
                self.notes.add(path, line, what, "They are reported apart")

    def _repeats(self, path: Path, trials: TrialList) -> None:
        keys, lines = trials.pair_keys(), np.asarray(trials.lines)
        keys = keys if trials.prompt is None else keys * len(trials.prompts or ()) + trials.prompt
        order = np.argsort(keys, kind="stable")
        same = np.flatnonzero(np.diff(keys[order]) == 0)
        earlier, later, what = order[same], order[same + 1], "the trial repeats an earlier one"
        self.notes.add_shared(path, lines[later], what, "It is scored and counted each time")
        if trials.type is not None:
            differing = lines[later[trials.type[later] != trials.type[earlier]]]
            self.problems.add_shared(path, differing, f"{what} with another type", "Remove one")

    def _types(self, path: Path, trials: TrialList) -> None:
        if trials.type is None:
            return
        claimed = [own[0].speaker if (own := self.models.get(m)) else None for m in trials.models]
        heard = [self.listed[u].speaker if u in self.listed else None for u in trials.utterances]
        numbers = {speaker: n if speaker else 0 for n, speaker in enumerate({*claimed, *heard}, 1)}
        one = np.array([numbers[speaker] for speaker in claimed], np.int32)[trials.model]
        other = np.array([numbers[speaker] for speaker in heard], np.int32)[trials.utterance]
        is_target = np.array([kind in _TARGETS for kind in TrialType])[trials.type]
        lines = np.asarray(trials.lines)[(one > 0) & (other > 0) & ((one == other) != is_target)]
        effect = "The type is used: correct whichever is wrong"
        self.notes.add_shared(path, lines, "the trial's type disagrees with eval/utt2spk", effect)

    def _leaks(self, path: Path, trials: TrialList) -> None:
        """Tests whose audio is in the enrollment of their model."""
        enrolling, codes = defaultdict(list), {u: code for code, u in enumerate(trials.utterances)}
        for code, model in enumerate(trials.models):
            for utterance in self.models.get(model, ()):
                enrolling[utterance].append(code * len(codes))
        shared = self.audio.shared(enrolling, self._known(codes))
        twins = {key + codes[test.id]: u.id for u, test in shared for key in enrolling[u]}
        if twins and len(rows := np.flatnonzero(np.isin(pairs := trials.pair_keys(), [*twins]))):
            (model, test, _), twin = trials.names(rows[0]), twins[pairs[rows[0]]]
            what = f"the test recording {test!r} is also in the enrollment of {model!r}"
            what += f", as {twin!r} holds its audio" * (twin != test)
            remedy = "Remove the trial, or enroll from other recordings"
            self.problems.add_shared(path, np.asarray(trials.lines)[rows], what, remedy)

    def _prompts(self, path: Path, lines: dict[str, int], lexicon: Lexicon) -> None:
        faults = (Problem(path, n, *f) for text, n in lines.items() for f in lexicon.faults(text))
        if found := changed_cells(path, lines, are_texts=True) or firsts(faults):
            self.problems += found
            return
        words = {word: lines[text] for text in reversed(lines) for word in lexicon.words(text)}
        untrained = Problems()
        for word in sorted(words, key=words.__getitem__):
            if unheard := {p for way in lexicon.pronunciations(word) for p in way} - self.phones:
                what = f"{word!r} has the phone {min(unheard)!r}, which the background never says"
                remedy = "Such a phone is barely checked: add background speech that holds it"
                untrained.add(path, words[word], what, remedy)
        self.notes += capped(untrained)

    def sides_apart(self) -> None:
        """Speakers or audio that are both learned from and tested would make results too good."""
        listing, evaluation = self.folder / "eval/wav.scp", self.listed.values()
        places = {u.speaker: (listing, u.clip_line) for u in reversed(evaluation) if u.speaker}
        if not places:
            places = {m: (self.folder / "enrollments", n) for m, (n, _) in self.entries.items()}
        for data_dir, training in self.background.items():
            remedy = "Keep each speaker on one side, or rename one if they are different people"
            for speaker in sorted(places.keys() & {u.speaker for u in training if u.speaker}):
                what = f"the speaker {speaker!r} is also in {data_dir}"
                self.problems.add(*places[speaker], what, remedy)
            for u, twin in dict(self.audio.shared(evaluation, training)).items():
                what = f"{u.clip} is also in {data_dir} ({u.id!r} holds audio of {twin.id!r})"
                self.problems.add(listing, u.clip_line, what, "Keep each recording on one side")
