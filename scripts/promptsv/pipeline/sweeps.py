"""A list in the place of one value makes a copy, NAME-VALUE, of each entry that depends on it."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from promptsv.systems import methods

_SECTIONS = ("systems", "models", "gmms", "adaptations", "front_ends")

type _Sweep = tuple[str, str]  # a setting, and its values as JSON


class SweepError(Exception):
    """Its arguments are the keys that lead to the entry, what is wrong, and the remedy."""


def _is_swept(entry: Mapping[str, Any], key: str) -> bool:
    """A setting that is a list by nature takes a list of lists."""
    values, scoring = entry[key], entry.get("scoring")
    if not isinstance(values, list) or not values:
        return False
    default = methods.load(scoring).options.get(key) if scoring in methods.names() else None
    return isinstance(values[0], list) or not (isinstance(default, list) or key == "parts")


def slices(config: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The config with every sweep at its first value, at its second, and so on, for checking."""
    swept = [
        (section, name, key, entry[key])
        for section in _SECTIONS
        if isinstance(config[section], dict)
        for name, entry in config[section].items()
        if isinstance(entry, dict)
        for key in entry
        if _is_swept(entry, key)
    ]
    for place in range(max((len(values) for *_, values in swept), default=1)):
        one = dict(config)
        for section, name, key, values in swept:
            entry = one[section][name] | {key: values[place % len(values)]}
            one[section] = one[section] | {name: entry}
        yield one


def _label(value: object) -> str:
    text = Path(value).name.removesuffix(".onnx") if isinstance(value, str) else str(value).lower()
    return re.sub(r"[^A-Za-z0-9._-]+", "_", text).strip("_")


def _listed(value: Any) -> list[Any]:
    return (
        [each for item in value for each in _listed(item)] if isinstance(value, list) else [value]
    )


def _references(section: str, entry: Mapping[str, Any]) -> dict[str, str]:
    """The keys of an entry that name others, each with their section."""
    kinds = {"front_end": "front_ends", "mllt_of": section, "parts": "systems"}
    for scoring in _listed(entry.get("scoring", [])):
        kinds |= {key: f"{kind}s" for key, kind in methods.load(scoring).names.items()}
    return {key: kind for key, kind in kinds.items() if key in entry}


def expanded(config: Mapping[str, Any]) -> dict[str, Any]:
    """Adds `sweeps`: for each swept system, its `setting`, and its `systems` with their values."""

    @cache
    def sweep_of(section: str, name: str) -> _Sweep | None:
        entry = config[section][name]
        found = {(key, json.dumps(entry[key])) for key in entry if _is_swept(entry, key)}
        for key, kind in _references(section, entry).items():
            found |= set(filter(None, (sweep_of(kind, other) for other in _listed(entry[key]))))
        if len(found) > 1:
            what = f"it depends on several sweeps ({', '.join(sorted(key for key, _ in found))})"
            raise SweepError([section, name], what, "Sweep one setting at a time")
        return next(iter(found), None)

    def at(value: object, section: str, name: str) -> dict[str, Any]:
        def renamed(kind: str, other: Any) -> Any:
            if isinstance(other, list):
                return [renamed(kind, each) for each in other]
            return f"{other}-{_label(value)}" if sweep_of(kind, other) else other

        entry = config[section][name]
        entry = {key: value if _is_swept(entry, key) else entry[key] for key in entry}
        return entry | {
            k: renamed(kind, entry[k]) for k, kind in _references(section, entry).items()
        }

    result: dict[str, Any] = {**config, **{section: {} for section in (*_SECTIONS, "sweeps")}}
    for section, name in [(each, key) for each in _SECTIONS for key in config[each]]:
        entries = result[section]
        if not (sweep := sweep_of(section, name)):
            entries[name] = config[section][name]
            continue
        setting, values = sweep[0], json.loads(sweep[1])
        copies = {f"{name}-{_label(value)}": value for value in values}
        if len(copies) < len(values) or copies.keys() & {*config[section], *entries}:
            what = f"its copies ({', '.join(copies)}) do not each get a name of their own"
            raise SweepError([section, name], what, "Give each value once, or rename the entry")
        entries |= {copy: at(value, section, name) for copy, value in copies.items()}
        if section == "systems":
            result["sweeps"][name] = {"setting": setting, "systems": copies}
        elif (section, setting) == ("gmms", "tau"):  # which bears only on enrollment
            entries[name] = config[section][name]
            entries |= {copy: entries[copy] | {"trained_as": name} for copy in copies}
    return _with_copies_named(result)


def _with_copies_named(config: dict[str, Any]) -> dict[str, Any]:
    def copies(names: list[str]) -> list[str]:
        found = (config["sweeps"].get(name, {}).get("systems", [name]) for name in names)
        return list(dict.fromkeys(copy for own in found for copy in own))

    datasets = {
        name: entry | ({"systems": copies(entry["systems"])} if "systems" in entry else {})
        for name, entry in config["datasets"].items()
    }
    plots = {"comparisons": {k: copies(v) for k, v in config["plots"]["comparisons"].items()}}
    defaults = {key: copies(config[key]) for key in ("default_systems", "systems_without_text")}
    tables = {k: v | {"systems": copies(v["systems"])} for k, v in config["tables"].items()}
    return (
        config
        | defaults
        | {"tables": tables, "datasets": datasets, "plots": config["plots"] | plots}
    )
