"""Who speaks in each trial and to which group they belong, from a dataset or two-column files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from promptsv.data.problems import refuse
from promptsv.data.tables import Layout, find_header, first_columns, read_columns
from promptsv.data.trials import TrialList, TrialType


@dataclass(frozen=True)
class Speakers:
    """For each trial, the speakers of its model and of its test, as positions in `names`.

    `known` is false if a model had to stand in for its speaker.
    """

    names: list[str]
    model: np.ndarray
    test: np.ndarray
    known: bool

    @classmethod
    def of(
        cls, trials: TrialList, of_model: Mapping[str, str] = {}, of_test: Mapping[str, str] = {}
    ) -> Self:
        """Where the speaker is unknown, a model counts as one and a test goes with its model."""
        enrolled = [of_model.get(model, model) for model in trials.models]
        tested = [of_test.get(test, "") for test in trials.utterances]
        names = sorted({*enrolled, *filter(None, tested)})
        position = {name: index for index, name in enumerate(names)}
        model = np.array([position[name] for name in enrolled], np.int32)[trials.model]
        test = np.array([position.get(name, -1) for name in tested], np.int32)[trials.utterance]
        known = all(name in of_model for name in trials.models)
        return cls(names, model, np.where(test < 0, model, test), known)


def read_speakers(path: Path, trials: TrialList) -> Speakers:
    """The file names every test, or every model, or both.

    A model or a test that it does not name has the speaker of its target trials.
    """
    speaker_of = _read_pairs(path, "utterance", "speaker")
    names_tests = any(test in speaker_of for test in trials.utterances)
    _require(path, speaker_of, trials.utterances if names_tests else trials.models, "speaker")
    is_target = trials.should_pass() | trials.of_type(TrialType.TARGET_WRONG)
    pairs = [trials.names(trial)[:2] for trial in np.flatnonzero(is_target).tolist()]
    of_model = {model: speaker_of[test] for model, test in pairs if test in speaker_of}
    of_test = {test: speaker_of[model] for model, test in pairs if model in speaker_of}
    return Speakers.of(trials, of_model | speaker_of, of_test | speaker_of)


def read_groups(path: Path, trials: TrialList, speakers: Speakers) -> TrialList:
    """The trials, each in the group of its model's speaker."""
    group_of = _read_pairs(path, "speaker", "group")
    enrolled = np.flatnonzero(np.bincount(speakers.model))
    _require(path, group_of, [speakers.names[speaker] for speaker in enrolled], "group")
    groups, codes = np.unique([group_of[speakers.names[s]] for s in enrolled], return_inverse=True)
    of_speaker = np.zeros(len(speakers.names), np.int32)
    of_speaker[enrolled] = codes
    return replace(trials, groups=groups.tolist(), group=of_speaker[speakers.model])


def _read_pairs(path: Path, id_heading: str, value_heading: str) -> dict[str, str]:
    """The two columns under these headings, or else the file's only two."""
    headings = {id_heading: "id", value_heading: "value"}
    bare = Layout(first_columns(path, least=2)[0], 0, 2, {"id": 0, "value": 1})
    layout = find_header(path, ["id", "value"], aliases=headings) or bare
    pairs: dict[str, str] = {}
    for line, row in read_columns(path, layout).rows():
        if row["value"] and pairs.setdefault(row["id"], row["value"]) != row["value"]:
            what = f"{row['id']!r} has {pairs[row['id']]!r} on an earlier line"
            refuse(path, line, what, "Give each id one line")
    return pairs


def _require(path: Path, found: dict[str, str], ids: list[str], kind: str) -> None:
    if missing := [name for name in ids if name not in found]:
        what = f"{missing[0]!r} has no {kind} ({len(missing):,} of {len(ids):,} ids have none)"
        refuse(path, None, what, f"Give each a line `ID {kind.upper()}`")
