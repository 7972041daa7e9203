"""The inputs, outputs and commands of the workflow's rules, from the names in `layout.FILES`."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from snakemake.io import directory, temp

from promptsv.pipeline import layout
from promptsv.pipeline.config import Config, load_config
from promptsv.pipeline.sources import Sources
from promptsv.pipeline.stamps import code_stamp
from promptsv.pipeline.view import View, Wildcards
from promptsv.scoring import methods


@cache
def _fields(pattern: str) -> list[str]:
    return [field for _, field, _, _ in Formatter().parse(pattern) if field]


class Plan:
    def __init__(
        self,
        changes: Config,
        files: Sequence[Path],
        await_import: Callable[[str], object],
        await_check: Callable[[str], object],
    ) -> None:
        self.config = load_config(changes, [Path(file) for file in files])
        self.results, self._await_check = Path(self.config["results"]), await_check
        self.sources = Sources(self.config, await_import)
        self.view = View(self.config, self.sources)

    def _rooted(self, pattern: str) -> str:
        return str(self.results / pattern)

    def _completed(self, wildcards: Wildcards) -> dict[str, str]:
        """Add what follows from a job's wildcards: a system's model, its front end, and so on."""
        known = dict(wildcards.items())
        if "dataset" in known:
            known["background"] = self.sources.background_of[known["dataset"]]
        if "system" in known:
            system = self.config["systems"][known["system"]]
            known = {key: system[key] for key in methods.load(system["scoring"]).names} | known
        for kind in ("model", "gmm"):
            if kind in known:
                known.setdefault("front_end", self.config[f"{kind}s"][known[kind]]["front_end"])
        return known

    def all_systems(self, dataset: str) -> list[str]:
        return self.config["datasets"][dataset].get("systems", self.config["default_systems"])

    def systems_and_parts(self, dataset: str) -> list[str]:
        systems, named = self.config["systems"], self.all_systems(dataset)
        return sorted(set(named).union(*(methods.all_parts(systems, name) for name in named)))

    def can_score(self, dataset: str, name: str, system: str) -> bool:
        """A system that needs prompts skips a list without them."""
        needs_prompts = methods.needs_prompts(self.config["systems"], system)
        return not needs_prompts or self.sources.has_prompts(dataset, name)

    def _choices(self, field: str, known: Wildcards) -> list[str]:
        """Every value of a field that a job leaves open."""
        sources, dataset = self.sources, known.get("dataset", "")
        match field:
            case "dataset":
                owners = sources.background_of.items()
                return [name for name, key in owners if key == known.get("background", key)]
            case "background":
                return list(sources.backgrounds)
            case "list":
                return list(sources.lists(dataset))
            case "system":
                systems = self.all_systems(dataset)
                return [s for s in systems if self.can_score(dataset, known["list"], s)]
            case "part":
                parts = methods.parts(self.config["systems"][known["system"]])
                return [s for s in parts if self.can_score(dataset, known["list"], s)]
            case "background_shard":
                count = sources.background_shards(known["background"])
            case "eval_shard":
                count = sources.eval_shards(dataset)
            case "speaker_shard":
                count = sources.speaker_shards(dataset)
            case "trial_shard":
                count = sources.trial_shards(dataset, known["list"])
            case _:
                raise KeyError(f"The rule does not say which {field} it needs.")
        return [str(shard) for shard in range(count)]

    def _expanded(self, pattern: str, wildcards: Wildcards) -> Iterator[str]:
        known = self._completed(wildcards)
        field = next((field for field in _fields(pattern) if field not in known), None)
        if field is None:
            yield self._rooted(pattern.format(**known))
        else:
            for value in self._choices(field, known):
                yield from self._expanded(pattern, known | {field: value})

    def paths(self, name: str, wildcards: Wildcards) -> list[str]:
        """The files of this name that belong to a job: all shards, lists or systems left open."""
        return list(self._expanded(layout.FILES[name], wildcards))

    def imports(self, wildcards: Wildcards) -> list[str]:
        """No file, but a job's corpora have to be imported before the job can be planned."""
        known = self._completed(wildcards)
        if "background" in known:
            self.sources.background_folders(known["background"])
        if "dataset" in known:
            self.sources.folder(known["dataset"])
        return []

    def checked(self, wildcards: Wildcards) -> list[str]:
        """No file either: a job is planned after its dataset's check, but never reruns for it."""
        self.imports(wildcards)
        if dataset := wildcards.get("dataset"):
            self._await_check(dataset)
        return []

    def _inputs(self, name: str, wildcards: Wildcards, fixed: Mapping[str, str]) -> list[str]:
        known = self._completed(wildcards)
        known |= {field: value.format(**known) for field, value in fixed.items()}
        self.checked(known)
        return [] if name == "checked" else self.paths(name, known)

    def needs(self, *names: str, **fixed: str) -> dict[str, Callable[[Wildcards], list[str]]]:
        """A rule's inputs. `fixed` sets fields, and may use the job's own, as in "sd-{model}".

        A rule that reads only the user's files needs "checked".
        """

        def finder(name: str) -> Callable[[Wildcards], list[str]]:
            return lambda wildcards: self._inputs(name, wildcards, fixed)

        return {name: finder(name) for name in names}

    def needs_with_embedding(self, name: str) -> dict[str, Callable[[Wildcards], list[str]]]:
        """An input only where an `embedding_model` is set."""
        return self.needs(name) if self.config["embedding_model"] else {}

    def all_background_features(self, wildcards: Wildcards) -> list[str]:
        """Those of every shard, for a job on one of them."""
        shared = {field: wildcards[field] for field in ("background", "front_end")}
        return self._inputs("background_features", shared, {})

    def scoring_inputs(self, wildcards: Wildcards) -> dict[str, list[str]]:
        method = methods.load(self.config["systems"][wildcards["system"]]["scoring"])
        own = {"search": "system-{system}"}
        return {name: self._inputs(name, wildcards, own) for name in ("trials", *method.needs)}

    def enrollment_inputs(self, wildcards: Wildcards) -> dict[str, list[str]]:
        """Unsupervised enrollment shares its decodings with the lattices."""
        supervised = self.config["adaptations"][wildcards["adaptation"]]["supervised"]
        names = ["loop"] if supervised else ["best_paths", "best_units", "loop_units"]
        return {name: self._inputs(name, wildcards, {}) for name in names}

    def mllt_base(self, kind: str) -> Callable[[Wildcards], dict[str, list[str]]]:
        """The `model` or `gmm` that a job goes on training, if there is one."""

        def inputs(wildcards: Wildcards) -> dict[str, list[str]]:
            base = self.config[f"{kind}s"][wildcards[kind]].get("mllt_of")
            return {kind: self._inputs(kind, wildcards, {kind: base})} if base else {}

        return inputs

    def makes(self, *names: str) -> dict[str, str]:
        """A rule's outputs."""
        outputs = {name: self._rooted(layout.FILES[name]) for name in names}
        for flag, flagged in ((directory, layout.FOLDERS), (temp, layout.TEMPORARY)):
            outputs |= {name: flag(outputs[name]) for name in flagged & set(names)}
        return outputs

    def log(self, name: str) -> str:
        return self._rooted(layout.log_of(name))

    def step(
        self,
        function: str,
        code: Callable[[Wildcards], str] | None = None,
        **told: Callable[[Wildcards], Any],
    ) -> dict[str, Callable[..., str]]:
        """A rule's params: the call of a function of `promptsv.steps`, and what makes it rerun.

        `told` become the job's settings. `code` names a module that the step imports by name.
        """
        module = f"promptsv.steps.{function.partition('.')[0]}"

        def settings(wildcards: Wildcards) -> str:
            known = self._completed(wildcards)
            self.imports(known)  # a param may wait only for the import that the inputs wait for
            return json.dumps({key: tell(known) for key, tell in told.items()}, sort_keys=True)

        def code_version(wildcards: Wildcards) -> str:
            return code_stamp(module, *([code(wildcards)] if code else []))

        # Snakemake does not track a param that is derived from the inputs, such as this one.
        def command(wildcards: Wildcards, input: Any, output: Any, threads: int) -> str:
            job = {
                "function": function,
                "wildcards": self._completed(wildcards),
                "inputs": {n: [p] if isinstance(p, str) else list(p) for n, p in input.items()},
                "outputs": dict(output.items()),
                "log": self.log(next(iter(output.keys()))).format(**dict(wildcards.items())),
                "settings": json.loads(settings(wildcards)),
                "threads": threads,
                "results": str(self.results),
            }
            # On standard input, since a list of many shards can be too long for an argument.
            python = f"{shlex.quote(sys.executable)} -P -m promptsv.steps"
            return f"{python} <<< {shlex.quote(json.dumps(job))}"

        return {"settings": settings, "code": code_version, "command": command}
