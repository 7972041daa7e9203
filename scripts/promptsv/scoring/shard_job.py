"""A job on one shard of a trial list, with its inputs opened on first use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from kaldi_local.archives import MatrixStore
from kaldi_local.graphs import prompt_graphs
from kaldi_local.model import Hmm
from kaldi_local.phones import Pronunciations
from promptsv.base.job_files import JobFiles, read_json
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.scoring.shard import TrialShard
from promptsv.scoring.speakers import SpeakerModels


@dataclass(frozen=True)
class ShardJob(JobFiles):
    shard: int
    system: Mapping[str, Any] = field(default_factory=dict)  # its settings, with their defaults

    @cached_property
    def all_trials(self) -> TrialShard:
        return TrialShard.load(self.input("trials") / f"{self.shard}.npz")

    @cached_property
    def has_features(self) -> np.ndarray:
        """For each of `all_trials`, whether its recording is usable."""
        if "eval_features" not in self.inputs:
            return np.ones(len(self.all_trials), bool)
        return np.isin(self.all_trials.utterance, list(self.store.frames))

    @cached_property
    def trials(self) -> TrialShard:
        """The trials to work on. The others are rejected for their audio, whatever the system."""
        return self.all_trials.select(self.has_features)

    @cached_property
    def store(self) -> MatrixStore:
        return MatrixStore(self.inputs["eval_features"])

    @cached_property
    def hmm(self) -> Hmm:
        return Hmm.load(self.input("model"))

    @cached_property
    def speakers(self) -> SpeakerModels:
        return SpeakerModels(self.inputs["speakers"])

    @cached_property
    def features(self) -> Callable[[int], np.ndarray]:
        """A recording's features. Trials come by recording, so keeping the last one is enough."""
        return lru_cache(1)(lambda key: self.hmm.features(self.store[key]))

    @cached_property
    def log_likelihoods(self) -> Callable[[int], np.ndarray]:
        """A recording's [frames, pdfs] under the background model."""
        return lru_cache(1)(lambda key: self.hmm.gaussians.log_likelihoods(self.features(key)))

    @cached_property
    def pronunciations(self) -> dict[int, Pronunciations]:
        """Of the shard's prompts, by their numbers."""
        lexicon = Lexicon.load(self.input("lexicon"))
        texts = read_json(self.input("trials") / "prompts.json")
        return {n: pronounce(lexicon, texts[n]) for n in np.unique(self.trials.prompt).tolist()}

    def graphs(self, hmm: Hmm) -> Callable[[int], memoryview]:
        """Each prompt's graph."""
        return prompt_graphs(hmm, self.pronunciations).__getitem__
