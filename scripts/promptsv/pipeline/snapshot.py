"""A dataset and a background as one run sees them. Its jobs never read the user's lists again.

Stamps stand for content alone, so a copy has the same.
"""

import pickle
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from promptsv.base.job_files import update_file
from promptsv.data.dataset import Utterance
from promptsv.errors import PromptsvError
from promptsv.pipeline.stamps import audio_stamp, digest

DATASET_SNAPSHOT = "{dataset}/work/snapshot.pickle"
BACKGROUND_SNAPSHOT = "_shared/backgrounds/{background}/snapshot.pickle"
LEXICON_SNAPSHOT = "_shared/backgrounds/{background}/{lexicon}/snapshot.pickle"

type Enrollments = dict[str, dict[int, Utterance]]  # each model's recordings, by key


class Shard(TypedDict):
    """Some consecutive recordings or models, and a stamp of what they hold."""

    start: int
    stop: int
    stamp: str


def store(value: object, path: Path | str) -> None:
    with suppress(Exception):  # It may be missing, or of another version of these classes.
        if stored(path) == value:
            return
    update_file(Path(path), pickle.dumps(value))


def stored(path: Path | str) -> Any:
    return pickle.loads(Path(path).read_bytes())


@dataclass(frozen=True)
class Recordings:
    utterances: list[Utterance]  # A recording's key in every archive is its place here.
    shards: list[Shard]
    audio: str
    speakers: str

    def confirm_audio(self, shard: Shard) -> None:
        """After reading it: the audio must still be that which the run was planned with."""
        own = self.utterances[shard["start"] : shard["stop"]]
        if audio_stamp(utterance.clip for utterance in own) != shard["stamp"]:
            raise PromptsvError(
                f"One of the recordings from {own[0].id} to {own[-1].id} was changed during the "
                "run. Run the same command again. A command in wav.scp must give the same audio "
                "each time."
            )


@dataclass(frozen=True)
class Background(Recordings):
    rate: int
    transcripts: str
    has_text: bool

    @property
    def stamp(self) -> str:
        return digest([self.audio, self.transcripts, self.speakers])


@dataclass(frozen=True)
class LexiconSource:
    """What a background's lexicon is made from. Each gets a folder, beside the shared features."""

    file: Path | None
    stamp: str
    units: str
    surely_phones: bool
    has_tones: bool

    @property
    def key(self) -> str:
        return f"lexicon-{digest([self.stamp, self.units])}"


@dataclass(frozen=True)
class TrialFile:
    stamp: str
    has_prompts: bool
    shards: int
    trials: int  # roughly


@dataclass(frozen=True)
class Dataset(Recordings):
    models: Mapping[str, tuple[str, ...]]  # A model's number is its place here.
    speaker_shards: list[Shard]
    files: Mapping[str, Path]  # of the trial lists
    lists: dict[str, TrialFile]
    numbering: str  # the ids of the recordings and the models, in order
    enrolled: str
    synthetic: bool
    wildcards: dict[str, str] = field(default_factory=dict)  # of its background and lexicon
    check: dict[str, Any] = field(default_factory=dict)  # what its check is told

    @property
    def stamp(self) -> str:
        lists = {name: file.stamp for name, file in self.lists.items()}
        return digest([self.audio, self.numbering, self.speakers, self.enrolled, lists])

    def enrollments(self, shard: Shard | None = None) -> Enrollments:
        keyed = {u.id: (key, u) for key, u in enumerate(self.utterances)}
        own = slice(shard["start"], shard["stop"]) if shard else slice(None)
        return {
            model: dict(map(keyed.__getitem__, ids)) for model, ids in [*self.models.items()][own]
        }


def usable_keys(model: str, keys: Iterable[int], usable: Container[int]) -> list[int]:
    if not (found := [key for key in keys if key in usable]):
        raise PromptsvError(f"The model {model!r} has no usable recording. Enroll it anew.")
    return found
