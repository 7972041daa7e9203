"""Where a dataset's files are, and how its work is cut into shards."""

import math
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from promptsv.errors import InputError, Problem
from promptsv.inputs.dataset import (
    Utterance,
    enrollment_entries,
    own_lexicon_file,
    read_data_dir,
    trial_lists,
)
from promptsv.inputs.tables import find_header
from promptsv.pipeline.config import Config
from promptsv.pipeline.layout import FILES
from promptsv.pipeline.stamps import digest

# What one job takes on: each is about a minute of one core in its slowest stage.
_SHARD_RECORDINGS = 1500
_SHARD_MODELS = 250
_SHARD_LIST_BYTES = 8_000_000
_MOST_SHARDS = 500

type Source = dict[str, Any]  # corpus, path and options


def _source(entry: Mapping[str, Any]) -> Source:
    path = str(Path(entry["path"]).expanduser().resolve()) if "path" in entry else None
    return {"corpus": entry.get("corpus"), "path": path, "options": entry.get("options", {})}


class Sources:
    """Reads as little as planning needs, and leaves the faults of the files to the check."""

    def __init__(self, config: Config, await_import: Callable[[str], object]) -> None:
        self._config, self._await_import = config, await_import
        self.own = {name: _source(entry) for name, entry in config["datasets"].items()}
        self.backgrounds: dict[str, dict[str, Any]] = {}
        self.background_of: dict[str, str] = {}
        for name, entry in config["datasets"].items():
            sources = [_source(source) for source in entry.get("background", [entry])]
            lexicon = entry.get("lexicon") and str(Path(entry["lexicon"]).expanduser().resolve())
            background = {
                "sources": sources,
                "lexicon": lexicon,
                "units": entry.get("units", "auto"),
            }
            # Datasets that name the same background get the same key, and so one training.
            self.background_of[name] = digest(background)
            self.backgrounds[digest(background)] = background
        self.utterances = cache(self._utterances)
        self.enrollments = cache(self._enrollments)
        self.lists = cache(self._lists)
        self.has_prompts = cache(self._has_prompts)

    @cached_property
    def corpora(self) -> dict[str, Source]:
        shared = [s for background in self.backgrounds.values() for s in background["sources"]]
        return {self._key(s): s for s in [*self.own.values(), *shared] if s["corpus"]}

    @staticmethod
    def _key(source: Source) -> str:
        return f"{source['corpus']}-{digest(source)}"

    def _folder(self, source: Source) -> Path:
        if not source["corpus"]:
            return Path(source["path"])
        self._await_import(self._key(source))
        return Path(self._config["results"], FILES["corpus"].format(corpus=self._key(source)))

    def folder(self, dataset: str) -> Path:
        return self._folder(self.own[dataset])

    def background_folders(self, background: str) -> list[Path]:
        return [self._folder(source) for source in self.backgrounds[background]["sources"]]

    def lexicon_file(self, background: str) -> Path | None:
        if named := self.backgrounds[background]["lexicon"]:
            return Path(named)
        return own_lexicon_file(self.background_folders(background)[0])

    def _utterances(self, data_dir: Path) -> list[Utterance]:
        return read_data_dir(data_dir, self._config["allow_commands"], problems=[])

    def eval_utterances(self, dataset: str) -> list[Utterance]:
        return self.utterances(self.folder(dataset) / "eval")

    def background_utterances(self, background: str) -> list[Utterance]:
        folders = self.background_folders(background)
        return [u for folder in folders for u in self.utterances(folder / "background")]

    def _enrollments(self, dataset: str) -> dict[str, tuple[str, ...]]:
        entries = enrollment_entries(self.folder(dataset), problems=[])
        return {model: utterances for model, (_, utterances) in sorted(entries.items())}

    def _lists(self, dataset: str) -> dict[str, Path]:
        lists = trial_lists(self.folder(dataset))
        for name, path in lists.items():
            if {"{", "}"} & set(name):
                raise InputError([Problem(path, None, "the name holds a brace", "Rename the file")])
        return lists

    def _has_prompts(self, dataset: str, name: str) -> bool:
        try:
            header = find_header(self.lists(dataset)[name], ["model", "utterance"], ["prompt"])
        except InputError:
            return True
        return header is None or "prompt" in header.positions

    def _shards(self, size: int, per_shard: int) -> int:
        if self._config["shards"] != "auto":
            return max(1, min(self._config["shards"], size))
        return max(1, min(math.ceil(size / per_shard), _MOST_SHARDS))

    def background_shards(self, background: str) -> int:
        return self._shards(len(self.background_utterances(background)), _SHARD_RECORDINGS)

    def eval_shards(self, dataset: str) -> int:
        return self._shards(len(self.eval_utterances(dataset)), _SHARD_RECORDINGS)

    def speaker_shards(self, dataset: str) -> int:
        return self._shards(len(self.enrollments(dataset)), _SHARD_MODELS)

    def trial_shards(self, dataset: str, name: str) -> int:
        return self._shards(self.lists(dataset)[name].stat().st_size, _SHARD_LIST_BYTES)
