"""Reading the users' datasets, once a run: their snapshots, their stamps and their shards.

Faults of the files are left to the check.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from promptsv.data.dataset import (
    SYNTHETIC_MARKER,
    Utterance,
    enrollment_entries,
    read_data_dir,
    trial_lists,
)
from promptsv.data.lexicon_choice import has_tones, surely_phones
from promptsv.data.tables import find_header
from promptsv.errors import InputError, Problem, PromptsvError
from promptsv.pipeline.snapshot import Background, Dataset, LexiconSource, Shard, TrialFile
from promptsv.pipeline.stamps import audio_stamp, digest, file_stamp, remembered

# What one job takes on: each is about a minute of one core in its slowest stage.
_SHARD_RECORDINGS = 1500
_SHARD_MODELS = 250
_SHARD_LIST_BYTES = 8_000_000
# Each shard of a list is a job for every system, and planning takes time for each. So a long list
# has larger shards, up to the size that a job's memory allows.
_SMALL_LIST_SHARDS, _MOST_SHARD_LIST_BYTES = 6, 48_000_000
_MOST_SHARDS = 500
_BYTES_PER_TRIAL = 40
_WIDEBAND, _TELEPHONE, _RATES_SAMPLED = 16_000, 8_000, 200
_DATA_DIR_FILES = ("wav.scp", "segments", "text", "utt2spk", "spk2gender")

type ShardCount = int | Literal["auto"]


def plain_name(name: str) -> str:
    """Snakemake would take {word} in a path for a wildcard, and <word> for a path variable."""
    return re.sub(r"<([a-z][a-z0-9_]*)>", r"(\1)", name).replace("{", "(").replace("}", ")")


def list_stamps(folder: Path, backgrounds: Sequence[Path], lexicon: Path | None) -> dict[str, str]:
    """Of every file but the audio that a dataset's check reads."""
    data_dirs = [folder / "eval", *(background / "background" for background in backgrounds)]
    files = [data_dir / name for data_dir in data_dirs for name in _DATA_DIR_FILES]
    files += [folder / "enrollments", *sorted((folder / "trials").glob("[!.~]*"))]
    files.append(lexicon or backgrounds[0] / "lexicon.txt")
    return {str(file): file_stamp(file) for file in files}


def _shard_count(size: int, per_shard: int, wanted: ShardCount) -> int:
    automatic = min(math.ceil(size / per_shard), _MOST_SHARDS)
    return max(1, automatic if wanted == "auto" else min(wanted, size))


def _shards[T](items: list[T], count: int, stamp: Callable[[list[T]], str]) -> list[Shard]:
    bounds = pairwise(len(items) * shard // count for shard in range(count + 1))
    return [Shard(start=start, stop=stop, stamp=stamp(items[start:stop])) for start, stop in bounds]


def _audio_shards(utterances: Sequence[Utterance], wanted: ShardCount) -> tuple[list[Shard], str]:
    """And a stamp of all the audio, which does not depend on the shards."""
    clips = [utterance.clip for utterance in utterances]
    shards = _shards(clips, _shard_count(len(clips), _SHARD_RECORDINGS, wanted), audio_stamp)
    return shards, audio_stamp(clips) if len(shards) > 1 else shards[0]["stamp"]


def _sample_rate(utterances: Sequence[Utterance]) -> int:
    """16 kHz, unless most of the background has a narrower band. Tests have no say in it."""
    from promptsv.audio.reading import native_rate

    votes = 0
    for utterance in utterances[:: max(1, len(utterances) // _RATES_SAMPLED)]:
        with suppress(PromptsvError):
            votes += 1 if native_rate(utterance.clip) >= _WIDEBAND else -1
    return _WIDEBAND if votes > 0 else _TELEPHONE


def read_background(
    folders: Sequence[Path], allow_commands: bool, wanted: ShardCount
) -> Background:
    """All its corpora in order. Speakers are kept apart by their corpus's number."""
    utterances = [
        replace(utterance, speaker=f"{number}/{utterance.speaker}")
        for number, folder in enumerate(folders)
        for utterance in read_data_dir(folder / "background", allow_commands, [])
    ]
    shards, audio = _audio_shards(utterances, wanted)
    return Background(
        utterances,
        shards,
        audio,
        speakers=digest([u.speaker for u in utterances]),
        rate=remembered(f"rate {audio}", [], lambda: _sample_rate(utterances)),
        transcripts=digest([(u.id, u.text) for u in utterances]),
        has_text=any(u.text for u in utterances),
    )


def lexicon_source(background: Background, file: Path | None, units: str) -> LexiconSource:
    given = file, [u.text for u in background.utterances if u.text], units
    return LexiconSource(
        file, file_stamp(file or ""), units, surely_phones(*given), has_tones(*given)
    )


def read_dataset(folder: Path, allow_commands: bool, wanted: ShardCount) -> Dataset:
    utterances = read_data_dir(folder / "eval", allow_commands, [])
    models = {model: ids for model, (_, ids) in sorted(enrollment_entries(folder, []).items())}
    said = {utterance.id: (key, utterance.text) for key, utterance in enumerate(utterances)}
    enrolled = [(model, ids, list(map(said.get, ids))) for model, ids in models.items()]
    return Dataset(
        utterances,
        *_audio_shards(utterances, wanted),
        speakers=digest([[utterance.speaker for utterance in utterances], models]),
        models=models,
        speaker_shards=_shards(enrolled, _shard_count(len(models), _SHARD_MODELS, wanted), digest),
        files=(files := _plainly_named(trial_lists(folder))),
        lists={name: _trial_file(path, wanted) for name, path in files.items()},
        numbering=digest([list(said), list(models)]),
        enrolled=digest(enrolled),
        synthetic=(folder / SYNTHETIC_MARKER).exists(),
    )


def _plainly_named(lists: Mapping[str, Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for name, path in lists.items():
        if (other := named.setdefault(plain_name(name), path)) != path:
            what = f"its results would have the name of those of {other.name}"
            raise InputError([Problem(path, None, what, "Rename one of them")])
    return named


def _trial_file(path: Path, wanted: ShardCount) -> TrialFile:
    try:
        header, size = find_header(path, ["model", "utterance"], ["prompt"]), path.stat().st_size
    except (InputError, OSError):
        header, size = None, 0
    has_prompts = header is None or "prompt" in header.positions
    each = min(max(_SHARD_LIST_BYTES, size // _SMALL_LIST_SHARDS + 1), _MOST_SHARD_LIST_BYTES)
    shards = _shard_count(size, each, wanted)
    return TrialFile(file_stamp(path), has_prompts, shards, size // _BYTES_PER_TRIAL)
