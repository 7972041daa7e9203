"""The `speaker` system with each ingredient on and off, on `digits` or `sentences`."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.voice_speech import (
    FRONT_END,
    RATE,
    audio,
    cached,
    features,
    published_split,
    swapped_split,
)
from promptsv.augment import COPIES, degraded_copy
from promptsv.evaluation.metrics import eer
from promptsv.speaker import training
from promptsv.speaker.background import MOST_FRAMES, chosen_recordings, excerpts
from promptsv.speaker.eigenchannels import Eigenchannels
from promptsv.speaker.embedding import FILTER_BANKS, Embedder
from promptsv.speaker.frames import Statistics
from promptsv.speaker.vectors import unit


class Experiment:
    def __init__(self, split, cache):
        self.split, self.cache = split, cache
        self.cepstra = {
            name: cached(cache / f"{name}.ark", features(stream))
            for name, stream in self._streams().items()
        }
        copies = [self._background(copy) for copy in range(COPIES + 1)]
        chosen = chosen_recordings(dict(enumerate(u.speaker for u in split.background)))
        self.recordings = [
            training.Recording(key, speaker, [each[key][:MOST_FRAMES] for each in copies], None)
            for key, speaker in chosen.items()
        ]

    def _streams(self):
        return {"enrolled": map(audio, self.split.enrolled)} | self.split.channels()

    def _copy(self, key, copy):
        return degraded_copy(audio(self.split.background[key]), RATE, key, copy)

    def _background(self, copy):
        stream = (self._copy(key, copy) for key in range(len(self.split.background)))
        return cached(self.cache / f"background{copy}.ark", features(stream))

    def embeddings(self, embedder):
        """The background with its embeddings, and those of the other recordings. Leaves out MP3."""

        def embedded(name, stream):
            rows = (embedder(banks)[None] for banks in features(stream, FILTER_BANKS))
            return np.concatenate(cached(self.cache / f"{name}.embeddings.ark", rows))

        parts = [excerpts(r.key, len(r.copies[0])) for r in self.recordings]
        pieces = (
            self._copy(r.key, e.copy)[e.frames.start * RATE // 100 : e.frames.stop * RATE // 100]
            for r, own in zip(self.recordings, parts, strict=True)
            for e in own
        )
        rows = np.split(embedded("background", pieces), np.cumsum(list(map(len, parts)))[:-1])
        return (
            [replace(r, embeddings=own) for r, own in zip(self.recordings, rows, strict=True)],
            {name: embedded(name, s) for name, s in self._streams().items() if name != "mp3"},
        )

    def statistics(self, frames):
        return {
            name: list(map(Statistics.joined, zip(*map(frames.statistics, cepstra), strict=True)))
            for name, cepstra in self.cepstra.items()
        }

    def scores(self, rows, enroll, score):
        voiceprints = np.array([enroll(rows["enrolled"][own]) for own in self.split.models])
        return {
            name: score(voiceprints, tests)[self.split.model, self.split.test]
            for name, tests in rows.items()
            if name != "enrolled"
        }

    def raw_scores(self, subsystems, statistics, embeddings=None):
        rows = {
            name: subsystems.represent(statistics[name], embeddings and embeddings[name])
            for name in embeddings or statistics
        }
        return self.scores(rows, subsystems.enroll, subsystems.score)

    def report(self, label, scores, combine=lambda scores: scores):
        target = self.split.is_target
        fused = {name: combine(raw) for name, raw in scores.items()}
        cells = [f"{name} {eer(s[target], s[~target]):.2f}" for name, s in fused.items()]
        print(f"{label:32}", *cells, sep=" | ", flush=True)

    def report_model(self, label, model, raw):
        self.report(label, raw, model.calibration)
        threshold, target = model.imposters.threshold(0.01).llr, self.split.is_target
        passed = {name: model.calibration(s) > threshold for name, s in raw.items()}
        cells = [
            f"{name} {100 * p[~target].mean():.2f} / {100 * (~p[target]).mean():.1f}"
            for name, p in passed.items()
        ]
        print(f"{'  FA / FR at 1%':32}", *cells, sep=" | ", flush=True)


def train(recordings):
    return training.train_speaker_model(recordings, FRONT_END)


def no_channel(statistics, _speakers):
    centre = statistics.sums.sum(axis=0) / statistics.counts.sum(axis=0)[:, None]
    return Eigenchannels(centre, np.zeros((*centre.shape, 1), np.float32))


def no_cohort(by_class, *_):
    vectors, _ = by_class
    return np.column_stack([vectors, np.zeros(len(vectors)), np.ones(len(vectors))])


def ingredients(experiment, model, statistics):
    """Each variant keeps the whole system's fusion weights."""
    raw = experiment.raw_scores(model.subsystems, statistics)
    experiment.report_model("speaker", model, raw)
    experiment.report("sounds only", raw, lambda scores: scores[:, 0])
    experiment.report("timbres only", raw, lambda scores: scores[:, 1])

    def report(label, subsystems, statistics=statistics):
        experiment.report(label, experiment.raw_scores(subsystems, statistics), model.calibration)

    def refitted(copies):
        return training._fit(copies, copies)

    with patch("promptsv.speaker.subsystems._with_cohort", no_cohort):
        report("no S-norm", model.subsystems)
    copies = training._copies(model.frames, experiment.recordings, FRONT_END)
    with patch.object(Eigenchannels, "fit", no_channel):
        report("no channel subspace", refitted(copies))
    if copies.warp.any():
        report("no warped speakers", refitted(copies[copies.warp == 0]))
    clean = [replace(r, copies=[r.copies[0]] * len(r.copies)) for r in experiment.recordings]
    frames = training._frame_model(clean, FRONT_END)
    subsystems = refitted(training._copies(frames, clean, FRONT_END))
    report("no degraded copies", subsystems, experiment.statistics(frames))


def embedding(experiment, embedder, frames, statistics):
    recordings, rows = experiment.embeddings(embedder)
    vectors = {name: unit(own) for name, own in rows.items()}
    plain = experiment.scores(vectors, lambda own: unit(own.sum(axis=0)), np.inner)
    experiment.report("embedding, plain cosine", plain)
    with patch.object(training, "_frame_model", lambda *_: frames):  # It would come out the same.
        model = train(recordings)
    raw = experiment.raw_scores(model.subsystems, statistics, rows)
    experiment.report("embedding, centred, WCCN", raw, lambda scores: scores[:, -1])
    experiment.report_model("speaker with the embedding", model, raw)


def main(dataset, cache, swap=False, embedding_model=None):
    """`swap` uses another split of the speakers. Features and embeddings are kept in `cache`."""
    cache = cache / f"{dataset.name}{'-swapped' * swap}"
    cache.mkdir(parents=True, exist_ok=True)
    experiment = Experiment((swapped_split if swap else published_split)(dataset), cache)
    model = train(experiment.recordings)
    statistics = experiment.statistics(model.frames)
    print(cache.name)
    ingredients(experiment, model, statistics)
    if embedding_model:
        embedding(experiment, Embedder(embedding_model), model.frames, statistics)
