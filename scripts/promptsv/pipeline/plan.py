"""What the rules ask while Snakemake plans: a job's dataset, its background and its systems."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from string import Formatter
from typing import Any

from promptsv.base.job_files import read_json, update_json
from promptsv.data.dataset import own_lexicon_file
from promptsv.errors import PromptsvError
from promptsv.pipeline import ownership
from promptsv.pipeline.session import Session
from promptsv.pipeline.snapshot import (
    BACKGROUND_SNAPSHOT,
    DATASET_SNAPSHOT,
    LEXICON_SNAPSHOT,
    Background,
    Dataset,
    LexiconSource,
    store,
    stored,
)
from promptsv.pipeline.sources import lexicon_source, list_stamps, read_background, read_dataset
from promptsv.pipeline.stamps import digest, file_stamp, save_stamps
from promptsv.systems import methods

type Wildcards = Mapping[str, str]

NO_EMBEDDING = "plain"
CHECK = "{dataset}/work/check.json"


def _source(entry: Mapping[str, Any]) -> dict[str, Any]:
    path = str(Path(entry["path"]).resolve()) if "path" in entry else None
    return {"corpus": entry.get("corpus"), "path": path, "options": entry.get("options", {})}


def _corpus_key(source: Mapping[str, Any]) -> str:
    return f"{source['corpus']}-{digest(source)}"


class Plan:
    """`checkpoints` is Snakemake's. A dataset is read when its corpora have been imported."""

    def __init__(self, session: Session, checkpoints: Any) -> None:
        self.config, self.session, self._checkpoints = session.config, session, checkpoints
        entries = self.config["datasets"].values()
        sources = [_source(s) for entry in entries for s in [entry, *entry.get("background", [])]]
        self.corpora = {_corpus_key(source): source for source in sources if source["corpus"]}
        # Every target waits for their checks: Snakemake passes over one that only a late job names.
        named = {
            s.get("development", "").rpartition("/")[0] for s in self.config["systems"].values()
        }
        self._development_datasets = sorted(named & self.config["datasets"].keys())
        self.datasets: dict[str, Dataset] = {}  # those that have been read
        self._snapshots: dict[str, Any] = {}  # of their backgrounds and lexicons, by path
        self._read_background = cache(read_background)

    def dataset(self, w: Wildcards) -> Dataset:
        """A job on a cluster plans itself again, from what its run has stored."""
        if (name := w["dataset"]) not in self.datasets:
            path = DATASET_SNAPSHOT.format(dataset=name)
            self.datasets[name] = stored(path) if self.session.is_job else self._read(name)
        return self.datasets[name]

    def background(self, w: Wildcards) -> Background:
        return self._snapshot(BACKGROUND_SNAPSHOT, w)

    def lexicon(self, w: Wildcards) -> LexiconSource:
        return self._snapshot(LEXICON_SNAPSHOT, w)

    def _snapshot(self, pattern: str, w: Wildcards) -> Any:
        path = pattern.format_map(self.dataset(w).wildcards if "dataset" in w else w)
        if self.session.is_job and path not in self._snapshots:
            self._snapshots[path] = stored(path)
        for name in self.config["datasets"]:  # for a target in the background's own folder
            if path not in self._snapshots:
                self.dataset({"dataset": name})
        return self._snapshots[path]

    def wait_for_data(self, w: Wildcards, product: str = "") -> None:
        """Nothing is planned before the lock is held, and the corpora are imported and checked."""
        awaits_checks = self.session.awaits_checks and product != CHECK
        if "background" in w:
            self.background(w)
        for name in [w["dataset"], *self._development_datasets] if "dataset" in w else []:
            self.dataset({"dataset": name})
            if awaits_checks:
                self._checkpoints.check.get(dataset=name)

    def _folder(self, entry: Mapping[str, Any]) -> Path:
        if "corpus" not in entry:
            return Path(entry["path"]).resolve()
        imported = self._checkpoints.import_corpus.get(corpus=_corpus_key(_source(entry)))
        return Path(imported.output[0])

    def _read(self, name: str) -> Dataset:
        if not (entry := self.config["datasets"].get(name)):
            raise PromptsvError(f"The settings name no dataset {name!r}. Correct the target.")
        ownership.refuse_others_files(Path(name))
        folders = tuple(map(self._folder, entry.get("background", [entry])))
        folder, lexicon = self._folder(entry), entry.get("lexicon") and Path(entry["lexicon"])
        files = list_stamps(folder, folders, lexicon)  # first, so that the check sees a later edit
        reading = self.config["allow_commands"], self.config["shards"]
        dataset, background = (
            read_dataset(folder, *reading),
            self._read_background(folders, *reading),
        )
        units = entry.get("units", "auto")
        words = lexicon_source(background, lexicon or own_lexicon_file(folders[0]), units)
        ownership.refuse_others_scores(Path(name), dataset.lists, self.config["systems"])
        source = {"path": entry.get("path"), "audio": dataset.audio, "stamp": background.stamp}
        ownership.refuse_namesake(Path(name), source)
        source["place"] = digest(list(map(str, folders)))
        source["background"] = self._background_key(name, source["place"], background.stamp)
        self._sources[name] = source
        check = {
            "folder": str(folder),
            "backgrounds": list(map(str, folders)),
            "lexicon": entry.get("lexicon"),
            "units": units,
            "table": entry.get("path") if entry.get("corpus") == "recordings" else None,
            "files": files,
            "audio": [dataset.audio, background.audio],
        }
        w = {"background": source["background"], "lexicon": words.key}
        dataset = replace(dataset, wildcards=w, check=check)
        if self.session.has_lock:  # first, as it shows that the folder's other files are a run's
            update_json(Path(name, ownership.SOURCE), source)
            save_stamps()
        own = {DATASET_SNAPSHOT: dataset, BACKGROUND_SNAPSHOT: background, LEXICON_SNAPSHOT: words}
        for pattern, snapshot in own.items():
            if (path := pattern.format(dataset=name, **w)) not in self._snapshots:
                self._snapshots[path] = snapshot
                if self.session.has_lock:
                    store(snapshot, path)
        return dataset

    @cached_property
    def _sources(self) -> dict[str, dict[str, Any]]:
        return {p.parent.name: read_json(p) for p in sorted(Path().glob(f"*/{ownership.SOURCE}"))}

    def _background_key(self, dataset: str, place: str, stamp: str) -> str:
        """The name of a background's folder. It stays through edits, and a copy shares it."""
        sources = self._sources.items()
        others = (s for name, s in sources if name != dataset and s["place"] != place)
        taken = {s["background"] for s in others if s.get("stamp") != stamp}
        own = [s["background"] for _, s in sources if s["place"] == place]
        equal = [s["background"] for _, s in sources if s.get("stamp") == stamp]
        new = digest([place, stamp, sorted(taken)])
        return next(key for key in [*own, *equal, new] if key not in taken)

    def systems(self, dataset: str) -> list[str]:
        """Those that the dataset runs, in the order of its tables and legends."""
        if named := self.config["datasets"][dataset].get("systems"):
            return named
        systems, defaults = self.config["systems"], self.config["default_systems"]
        if self.background({"dataset": dataset}).has_text:
            return defaults
        with_hmm = {name for name, system in systems.items() if methods.needs_transcripts(system)}
        able = [s for s in defaults if not with_hmm & {s, *methods.all_parts(systems, s)}]
        return able or self.config["systems_without_text"]

    def can_score(self, dataset: str, name: str, system: str) -> bool:
        """A system that needs prompts skips a list without them."""
        has_prompts = self.dataset({"dataset": dataset}).lists[name].has_prompts
        return has_prompts or not methods.needs_prompts(self.config["systems"], system)

    def used_systems(self, dataset: str) -> dict[str, methods.System]:
        """The systems that score one of the dataset's lists, and their parts."""
        used, waiting, lists = (
            {},
            [*self.systems(dataset)],
            self.dataset({"dataset": dataset}).lists,
        )
        while waiting:
            name = waiting.pop(0)
            if name not in used and any(self.can_score(dataset, n, name) for n in lists):
                used[name] = self.config["systems"][name]
                waiting += methods.parts(used[name])
        return used

    def embedding_model(self, w: Wildcards) -> str:
        """The pretrained embedding that the wildcard `embedding` stands for."""
        names = map(self._embedding_model, self.config["systems"].values())
        return next(name or "" for name in names if _embedding_key(name) == w["embedding"])

    def _embedding_model(self, system: methods.System) -> str | None:
        default = methods.load(system["scoring"]).options.get("embedding_model")
        return system.get("embedding_model", self.config["embedding_model"]) or default

    def implied(self, wildcards: Wildcards) -> dict[str, str]:
        """With what follows from them: a dataset's background, a system's model, its front end."""
        known = dict(wildcards)
        if "dataset" in known:
            known |= self.dataset(known).wildcards
        if system := self.config["systems"].get(known.get("system")):
            if methods.load(system["scoring"]).first_part:
                system = self.config["systems"][methods.parts(system)[0]]
            is_tonal = methods.hears_tones(system) and self.lexicon(known).has_tones
            suffix = methods.TONAL if is_tonal else ""
            known = {k: system[k] + suffix for k in methods.load(system["scoring"]).names} | known
            known.setdefault("embedding", _embedding_key(self._embedding_model(system)))
        for kind in ("model", "gmm"):
            if kind in known:
                known.setdefault("front_end", self.config[f"{kind}s"][known[kind]]["front_end"])
        return known

    def trained_as(self, w: Wildcards, key: str = "model") -> str:
        """The first HMM whose settings differ only in what training on this background ignores."""
        ignored = dict.fromkeys(["loop", *["word_states"] * self.lexicon(w).surely_phones])
        models = {name: own | ignored for name, own in self.config["models"].items()}
        return next(name for name, settings in models.items() if settings == models[w[key]])

    def _choices(self, field: str, known: Wildcards) -> list[str]:
        match field:
            case "list":
                return list(self.dataset(known).lists)
            case "system":
                systems = self.systems(known["dataset"])
                return [s for s in systems if self.can_score(known["dataset"], known["list"], s)]
            case "background_shard":
                count = len(self.background(known).shards)
            case "eval_shard":
                count = len(self.dataset(known).shards)
            case "speaker_shard":
                count = len(self.dataset(known).speaker_shards)
            case "trial_shard":
                count = self.dataset(known).lists[known["list"]].shards
            case _:
                raise KeyError(f"The rule does not say which {field} it needs.")
        return [str(shard) for shard in range(count)]

    def completed(self, pattern: str, wildcards: Wildcards) -> Iterator[dict[str, str]]:
        """With each value of the pattern's other fields."""
        known = self.implied(wildcards)
        if (field := next((f for f in fields_of(pattern) if f not in known), None)) is None:
            yield known
        else:
            for value in self._choices(field, known):
                yield from self.completed(pattern, known | {field: value})


@cache
def fields_of(pattern: str) -> list[str]:
    return [field for _, field, _, _ in Formatter().parse(pattern) if field]


@cache
def _embedding_key(name: str | None) -> str:
    return digest(file_stamp(name) or name) if name else NO_EMBEDDING
