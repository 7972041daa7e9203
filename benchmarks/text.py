"""The `text` system with each ingredient on and off: target-wrong EER by list and channel."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.channels import FRONT_END, audio, babble, features, gsm
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from promptsv.base.unscorable import REJECTING_SCORE
from promptsv.data.dataset import read_data_dir, trial_lists
from promptsv.data.trials import TrialType, read_trials
from promptsv.evaluation.metrics import eer
from promptsv.lexicon.lexicon import Lexicon, pronounce
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.text import transcribed_background
from promptsv.text.competitors import Edit
from promptsv.text.evidence import aligned_trials, evidence
from promptsv.text.fitting import fit_text_model
from promptsv.text.model import TextModel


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
        self.cepstra = dict(zip(tests, cepstra, strict=True))

    def evidence(self, model):
        tests, prompts = [row[:2] for row in self.rows], [row[2] for row in self.rows]
        aligned = aligned_trials(
            self.hmm,
            tests,
            lambda t: model.posteriors(self.cepstra[t]),
            lambda n: self.graphs[prompts[n]],
        )
        known = model.digits, model.drawn_words
        return {
            self.rows[n]: evidence(self.hmm, posteriors, self.pronounced[prompts[n]], path, *known)
            for n, posteriors, path in aligned
        }

    def report(self, label, found, score):
        cells = []
        for name, (rows, right) in self.sets.items():
            scores = np.array([score(found[r]) if r in found else REJECTING_SCORE for r in rows])
            cells.append(f"{name} {eer(scores[right], scores[~right]):.2f}")
        print(f"{label:28}", *cells, sep=" | ", flush=True)


def _without(edit, model):
    def score(found):
        edits = found.margins.edits.copy()
        edits[:, edit] = -np.inf
        return model.llr(replace(found, margins=replace(found.margins, edits=edits)))

    return score


def main(dataset, results, retrain=True):
    """`results` holds a trained `text`. A variant that is not retrained keeps its calibration."""
    (background,) = results.glob("_shared/backgrounds/*")
    experiment = Experiment(dataset, background)
    trained = [background / "models" / name for name in ("words", "hmm")]
    model, hmm = experiment.model, Hmm.load(next(filter(Path.exists, trained)))
    found = experiment.evidence(model)
    experiment.report("text", found, model.llr)
    experiment.report("mean GOP alone", found, lambda own: -own.measures[0])
    experiment.report("competitors alone", found, lambda own: -model.competitors(own))
    for edit in Edit:
        experiment.report(f"no {edit.name.lower()} word", found, _without(edit, model))
    if not retrain:
        return

    archives = (list(background.glob(f"{kind}/fine/*.ark")) for kind in ("features", "degraded"))
    recordings = transcribed_background(
        read_data_dir(dataset / "background"),
        BackgroundCopies(*archives),
        hmm,
        Lexicon.load(background / "lexicon.json"),
        FRONT_END.mel_bins,
        hours=10,
    )

    def retrained(label, recordings):
        other = fit_text_model(
            hmm, recordings, model.drawn_words, FRONT_END.mel_bins, most_batches=1700, threads=1
        )
        other = replace(other, digits=model.digits)
        experiment.report(label, experiment.evidence(other), other.llr)

    clean = [replace(r, speech=replace(r.speech, spectra=r.speech.spectra[:1])) for r in recordings]
    retrained("no degraded copies", clean)
    with patch("promptsv.nnet.training._WARP", 0), patch("promptsv.text.fitting._TEMPI", (0, 0)):
        retrained("no warping or stretching", recordings)
