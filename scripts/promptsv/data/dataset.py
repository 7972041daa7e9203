"""A dataset folder: its Kaldi data directories, its enrollments and its trial lists.

Each reader raises an InputError with all the faults of its files. Given a list of `problems`, it
adds them there instead and returns what it could read.
"""

import math
import os
import shlex
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

from promptsv.audio.clip import Clip
from promptsv.data.lines import composed, read_entries
from promptsv.data.problems import Problems, collected
from promptsv.errors import Problem

type Enrollments = dict[str, tuple[int, tuple[str, ...]]]  # each model's line and utterance ids
type _Clips = dict[str, tuple[int, Clip | None]]  # each id's line in wav.scp; None for a fault

SYNTHETIC_MARKER = "synthetic"
GENDERS = {
    **dict.fromkeys(("m", "male", "man", "male_masculine"), "m"),
    **dict.fromkeys(("f", "female", "woman", "female_feminine"), "f"),
    **dict.fromkeys(("", "-", "?", "u", "na", "n/a", "none", "unknown", "unspecified"), ""),
    **dict.fromkeys(("do_not_wish_to_say", "other", "diverse", "non-binary", "nonbinary"), ""),
    **dict.fromkeys(("intersex", "transgender"), ""),
}
_TRIAL_SUFFIXES = (".tsv", ".csv", ".txt", "")
_FOLDER_CLUTTER = ("desktop.ini", "thumbs.db", "readme.md")


@dataclass(frozen=True, slots=True)
class Utterance:
    """The two line numbers, of wav.scp and of text, serve messages."""

    id: str
    clip: Clip
    speaker: str | None = None
    text: str | None = None
    clip_line: int | None = field(default=None, compare=False)
    text_line: int | None = field(default=None, compare=False)


def read_data_dir(
    folder: Path, allow_commands: bool = False, problems: list[Problem] | None = None
) -> list[Utterance]:
    """The utterances of a dataset's background/ or eval/, sorted by id."""
    with collected(problems) as found:
        clips, listing = _read_clips(folder, allow_commands, found), "wav.scp"
        if (folder / "segments").exists():
            clips, listing = _read_segments(folder / "segments", clips, found), "segments"
        lists = {n: read_entries(folder / n, found, optional=True) for n in ("utt2spk", "text")}
        for name, entries in lists.items():
            remedy = f"Add it to {listing}, or remove this line"
            for key, (line, _) in entries.items():
                if clips and key not in clips:
                    found.add(folder / name, line, f"the utterance {key!r} is unknown", remedy)
    utterances = []
    for key, (line, clip) in sorted(clips.items()):
        speaker = composed(lists["utt2spk"].get(key, (None, ""))[1])
        text_line, text = lists["text"].get(key, (None, ""))
        if clip:
            utterances.append(Utterance(key, clip, speaker or None, text or None, line, text_line))
    return utterances


def read_genders(folder: Path, problems: list[Problem] | None = None) -> dict[str, str]:
    """Each speaker's "m" or "f", from a data directory's optional spk2gender."""
    path, genders = folder / "spk2gender", {}
    with collected(problems) as found:
        for speaker, (line, written) in read_entries(path, found, optional=True).items():
            if gender := GENDERS.get(written.lower()):
                genders[speaker] = gender
            elif gender is None:
                remedy = "Write m or f, or remove this line"
                found.add(path, line, f"the gender {written!r} is unknown", remedy)
    return genders


def read_enrollments(dataset: Path) -> dict[str, tuple[str, ...]]:
    """Each model's utterance ids, sorted, so that the file's order changes nothing."""
    return {model: ids for model, (_, ids) in sorted(enrollment_entries(dataset).items())}


def enrollment_entries(dataset: Path, problems: list[Problem] | None = None) -> Enrollments:
    path, models = dataset / "enrollments", {}
    with collected(problems) as found:
        for model, (line, listed) in read_entries(path, found).items():
            models[model] = line, (ids := tuple(sorted(composed(listed).split())))
            if not ids:
                remedy = "Write MODEL UTTERANCE UTTERANCE ..., with spaces between them"
                found.add(path, line, f"{model!r} has no utterance", remedy)
            elif len(set(ids)) < len(ids):
                found.add(path, line, f"{model!r} has the same utterance twice", "Name each once")
    return models


def trial_lists(dataset: Path) -> dict[str, Path]:
    """The files of trials/ by their names without the suffix. Hidden and lock files are skipped."""
    lists: dict[str, Path] = {}
    with collected() as found:
        for path in sorted((dataset / "trials").glob("[!.~]*")):
            if path.name[-1] in "~#" or path.name.lower() in _FOLDER_CLUTTER or path.is_dir():
                continue
            if path.suffix.lower() not in _TRIAL_SUFFIXES:
                remedy = "Save it as text with the suffix .tsv, .csv or .txt, or move it elsewhere"
                found.add(path, None, "this is not read as a trial list", remedy)
            elif (other := lists.setdefault(composed(path.stem), path)) != path:
                found.add(path, None, f"{other.name} has the same name", "Rename or remove one")
    return lists


def own_lexicon_file(dataset: Path) -> Path | None:
    path = dataset / "lexicon.txt"
    return path if path.exists() else None


def _read_clips(folder: Path, allow_commands: bool, problems: Problems) -> _Clips:
    path, root = folder / "wav.scp", str(folder.absolute().parent)
    clips: _Clips = {}
    for key, (line, source) in read_entries(path, problems).items():
        clips[key] = line, None
        if not source:
            problems.add(path, line, f"{key!r} has no audio", "Write the id, a space and a path")
        elif not source.endswith("|"):
            clips[key] = line, Clip(audio_path(source, root))
        elif allow_commands:
            clips[key] = line, Clip(command=f"cd {shlex.quote(root)} && {source[:-1].strip()}")
        else:
            remedy = "If you trust this file, set `allow_commands: true` or pass --allow-commands"
            problems.add(path, line, f"{key!r} is a shell command", remedy)
    return clips


def audio_path(written: str, root: str) -> str:
    """A path as people write or paste it, made absolute. Plain strings keep long lists quick."""
    if len(written) > 2 and written[0] == written[-1] and written[0] in "\"'":
        written = written[1:-1]
    if written.startswith("~/"):
        return f"{Path.home()}{written[1:]}"
    return _as_on_disk(written if written.startswith("/") else f"{root}/{written}")


def _as_on_disk(path: str) -> str:
    """Each folder's and the file's name in the Unicode form that it has here, if it is there."""
    if path.isascii() or os.path.lexists(path):
        return path
    parent, _, name = path.rpartition("/")
    forms = (f"{_as_on_disk(parent)}/{unicodedata.normalize(f, name)}" for f in ("NFC", "NFD"))
    return next(filter(os.path.lexists, forms), path)


def _read_segments(path: Path, recordings: _Clips, problems: Problems) -> _Clips:
    clips: _Clips = {}
    for key, (line, fields) in read_entries(path, problems).items():
        clips[key] = line, None
        try:
            recording, first, last, *rest = composed(fields).split()
            start, end = float(first), float(last)
            (channel,) = map(int, rest) if rest else [None]
        except ValueError:
            remedy = "Write UTTERANCE RECORDING START END [CHANNEL], in seconds such as 1.25"
            problems.add(path, line, "this is not a segment", remedy)
            continue
        if not (0 <= start < math.inf and (start < end < math.inf or end == -1)):
            remedy = "Let it end after its start, or at -1 for the end of the recording"
            problems.add(path, line, f"the segment runs from {first} to {last}", remedy)
        elif (channel or 0) < 0:
            problems.add(path, line, f"the channel is {channel}", "Count the channels from 0")
        elif recording in recordings:
            (clip_line, clip), until = recordings[recording], None if end == -1 else end
            clips[key] = clip_line, clip and replace(clip, start=start, end=until, channel=channel)
        elif recordings:
            problems.add(path, line, f"the recording {recording!r} is unknown", "Add it to wav.scp")
    return clips
