"""Everything that can be found wrong with a dataset before any training."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from promptsv.base import limits
from promptsv.data import dataset
from promptsv.data.check_trials import TrialCheck
from promptsv.data.dataset import Utterance
from promptsv.data.lexicon_choice import choose_lexicon
from promptsv.data.problems import Problems, capped, firsts, refuse
from promptsv.data.survey import AudioSurvey
from promptsv.errors import InputError, Problem, PromptsvError
from promptsv.lexicon.lexicon import Lexicon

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
        lexicon, texts = self.lexicon, {u.text for u in self.training if u.text}
        trained = {w for text in texts for w in lexicon.words(text)} if lexicon else set()
        for path in files:
            with self.problems.gathering(path):
                check = TrialCheck(path, self.problems, self.notes)
                self.audio.add(tests := self._known(check.trials.utterances))
                tested.update(tests)
                if self.ids_known and self.models:
                    check.names(self.models, self.listed)
                    check.repeats()
                    check.types(self.models, self.listed)
                    check.leaks(self.models, self.audio.shared(self.enrolled, tests))
                if lexicon:
                    check.prompts(lexicon, trained)
        self._listen(self.folder / "eval", tested, "Its trials get the rejecting score")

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
