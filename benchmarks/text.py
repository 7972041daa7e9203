"""The `text` system with each ingredient on and off: target-wrong EER by list and channel."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from benchmarks.voice_speech import FRONT_END, audio, babble, features, gsm
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align
from promptsv.evaluation.metrics import eer
from promptsv.inputs.dataset import read_data_dir, trial_lists
from promptsv.inputs.lexicon import Lexicon
from promptsv.inputs.trials import TrialType, read_trials
from promptsv.nnet.bands import log_spectrum
from promptsv.pronouncing import pronounce
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.text import transcribed_background
from promptsv.text import fitting
from promptsv.text.evidence import ACOUSTIC_SCALE, ALIGN_BEAM, MEASURES, evidence
from promptsv.text.model import TextModel
from promptsv.unscorable import REJECTING_SCORE


def _target_trials(dataset):
    """By name: rows of (utterance, channel, prompt), and which of them have the right prompt."""
    found = {}
    for name, path in trial_lists(dataset).items():
        trials = read_trials(path)
        right = trials.of_type(TrialType.TARGET_CORRECT)
        keep = right | trials.of_type(TrialType.TARGET_WRONG)
        pairs = list(zip(trials.utterance[keep], trials.prompt[keep], strict=True))
        for channel in ("", "gsm", "babble") if name == "clean" else ("",):
            rows = [(trials.utterances[u], channel, trials.prompts[p]) for u, p in pairs]
            found[channel or name] = rows, right[keep]
    return found


class Experiment:
    def __init__(self, dataset, background):
        self.model, self.hmm = TextModel.load(background / "text/words/fine")
        self.sets, lexicon = _target_trials(dataset), Lexicon.load(background / "lexicon.json")
        self.rows = sorted({row for rows, _ in self.sets.values() for row in rows})
        self.pronounced = {prompt: pronounce(lexicon, prompt) for *_, prompt in self.rows}
        graphs = compile_prompts(self.hmm, list(self.pronounced.values()))
        self.graphs = dict(zip(self.pronounced, graphs, strict=True))
        utterances = {u.id: u for u in read_data_dir(dataset / "eval")}
        rng = np.random.default_rng(0)
        others, tests = list(utterances.values()), sorted({row[:2] for row in self.rows})
        channels = {"": np.asarray, "gsm": gsm, "babble": lambda x: babble(x, others, rng)}
        cepstra = features(channels[channel](audio(utterances[id_])) for id_, channel in tests)
        spectra = (log_spectrum(static, FRONT_END.mel_bins) for static in cepstra)
        self.spectra = dict(zip(tests, spectra, strict=True))

    def measures(self, classifier):
        posteriors_of = cache(lambda test: classifier.posteriors(self.spectra[test]))
        results = align(
            self.hmm,
            self.rows,
            lambda row: self.graphs[row[2]],
            lambda row: posteriors_of(row[:2]).log_likelihoods,
            ALIGN_BEAM,
            ACOUSTIC_SCALE,
        )
        return {
            row: evidence(
                self.hmm, posteriors_of(row[:2]), self.pronounced[row[2]], found.alignment
            ).measures
            for found in results
            if found.alignment is not None and (row := found.item)
        }

    def report(self, label, measures, score):
        cells = []
        for name, (rows, right) in self.sets.items():
            found = (score(measures[row]) if row in measures else REJECTING_SCORE for row in rows)
            scores = np.fromiter(found, float)
            cells.append(f"{name} {eer(scores[right], scores[~right]):.2f}")
        print(f"{label:28}", *cells, sep=" | ", flush=True)


def main(dataset, results):
    """`results` holds a trained `text`. Each variant keeps its calibration."""
    (background,) = results.glob("_shared/backgrounds/*")
    experiment = Experiment(dataset, background)
    model, hmm = experiment.model, Hmm.load(background / "models/words")
    measures = experiment.measures(model.classifier)
    experiment.report("text", measures, model.calibration)
    experiment.report("mean gap alone", measures, lambda own: -own[0])
    usual = np.median(list(measures.values()), axis=0)
    for name in MEASURES:
        off = np.array(MEASURES) == name
        fixed = {row: np.where(off, usual, own) for row, own in measures.items()}
        experiment.report(f"no {name}", fixed, model.calibration)

    archives = (list(background.glob(f"{kind}/fine/*.ark")) for kind in ("features", "degraded"))
    recordings = transcribed_background(
        read_data_dir(dataset / "background"),
        BackgroundCopies(*archives),
        hmm,
        Lexicon.load(background / "lexicon.json"),
        FRONT_END.mel_bins,
    )

    def retrained(label, recordings):
        classifier = fitting._classifier(hmm, recordings, 1)
        experiment.report(label, experiment.measures(classifier), model.calibration)

    clean = [replace(r, speech=replace(r.speech, spectra=r.speech.spectra[:1])) for r in recordings]
    retrained("no degraded copies", clean)
    with patch.multiple("promptsv.nnet.training", _WARP=0, _STRETCH=0):
        retrained("no warping or stretching", recordings)
