"""Each paper from audio to scores with Kaldi's programs alone, on two cores.

Stock takes the lexicon, the topology and the models' sizes from a finished run of ours.
"""

import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import soundfile

from benchmarks.timing import timed
from harness.lattice_run import kaldi_gmm
from harness.stock import Stock
from kaldi_local.gaussians import read_mixtures
from kaldi_local.statistics import Statistics
from promptsv.audio.reading import read_audio
from promptsv.data.dataset import read_data_dir, read_enrollments
from promptsv.lexicon.lexicon import Lexicon, pronounce_transcripts
from promptsv.steps.loop import Loop

RATE, CORES = 16_000, 2


class StockRun:
    """What both papers share. Recordings go by their numbers, and models by mNUMBER."""

    def __init__(self, dataset, lists, stock):
        self.stock, self.seconds = stock, {}
        self.stage = partial(timed, self.seconds, clock=time.perf_counter)
        self.background, evaluated = (read_data_dir(dataset / d) for d in ("background", "eval"))
        self.waves = {
            "train": self._waves(self.background, "b"),
            "eval": self._waves(evaluated, "e"),
        }
        keyed = {u.id: (key, u.text) for key, u in zip(self.waves["eval"], evaluated, strict=True)}
        enrollments = read_enrollments(dataset)
        names = {model: f"m{number}" for number, model in enumerate(enrollments)}
        self.enrollments = {names[m]: [keyed[id_] for id_ in ids] for m, ids in enrollments.items()}
        self.trials = {
            name: [(names[m], keyed[u][0], p) for m, u, p in map(own.names, range(len(own)))]
            for name, own in lists.items()
        }
        self.tests = sorted({test for own in self.trials.values() for _, test, _ in own})

    def _waves(self, utterances, name):
        """Kaldi reads nothing else. The conversion is not timed."""
        (folder := self.stock.folder / name).mkdir()
        waves = {f"{key:07}": folder / f"{key}.wav" for key in range(len(utterances))}
        for utterance, path in zip(utterances, waves.values(), strict=True):
            soundfile.write(path, read_audio(utterance.clip, RATE), RATE)
        return waves

    def extract(self, cepstra):
        with self.stage("features"):
            for name, waves in self.waves.items():
                self.stock.extract(name, waves, cepstra)
                self.stock.split(f"mv static.JOB.ark {name}-static.JOB.ark")

    def features(self):
        return self.stock.read_split("eval.JOB.ark")

    def by_list(self, score):
        """A trial that Kaldi passed over is rejected."""
        found = {name: [score(*trial) for trial in own] for name, own in self.trials.items()}
        return {name: np.nan_to_num(own, nan=-100) for name, own in found.items()}


def hmm_paper(ours, lists, folder):
    """The run, and the scores of `si-alignment` and `interpolated-paper` by list."""
    run = StockRun(ours.dataset, lists, stock := Stock(folder, ours.lexicon, CORES))
    pairs, wanted = {}, defaultdict(set)
    for model, *pair in (trial for own in run.trials.values() for trial in own):
        wanted[model].add(pairs.setdefault(tuple(pair), f"p{len(pairs):07}"))
    run.extract(ours.hmm.cepstra)
    with run.stage("training"):
        stock.make_lexicon()
        texts = dict(zip(run.waves["train"], (u.text for u in run.background), strict=True))
        stock.train(texts, ours.hmm.phones.topology(), senones=427 * (not ours.lexicon.whole_word))
    with run.stage("enrollment"):
        stock.adapt(run.enrollments, "eval")
    with run.stage("alignment"):
        alignments = stock.align({key: pair for pair, key in pairs.items()}, "eval")
    with run.stage("decoding"):
        stock.make_loop(ours.background_words())
        decodings = stock.decode("eval", run.tests)
    with run.stage("rescoring"):
        x = run.features()
        paths = {k: (x[test], alignments[k]) for (test, _), k in pairs.items() if k in alignments}
        paths |= {test: (x[test], path) for test, path in decodings.items()}
        stock.store_voiced_paths(paths)
        found = stock.rescore({"final": paths} | {m: sorted(own) for m, own in wanted.items()})

    def score(weight, model, test, prompt):
        keys = (model, pairs[test, prompt]), ("final", pairs[test, prompt]), ("final", test)
        speaker, aligned, decoded = (found.get(key, np.nan) for key in keys)
        return speaker - aligned + (weight and weight * (aligned - decoded))

    weights = {"si-alignment": 0, "interpolated-paper": 0.5}
    return run, {name: run.by_list(partial(score, weight)) for name, weight in weights.items()}


def lattice_paper(ours, dataset, lists, folder):
    """The run, and the scores of `gmm-ubm`, `one-best` and `lattice` by list.

    Stock has less to do: no program applies MLLR to a model, so its speakers have MAP alone, and
    its lattices keep the decoder's states.
    """
    hmm, background = ours.hmm("cd"), read_data_dir(dataset / "background")
    lexicon = Lexicon.load(ours.models / "lexicon.json")
    said = pronounce_transcripts(lexicon, enumerate(u.text for u in background))
    # Its words are our sets of pronunciations, so both learn from the same transcripts.
    texts = {f"{k:07}": [tuple(map(hmm.phones.spelled, w)) for w in own] for k, own in said.items()}
    counts = Loop.of(background, lexicon, "syllables", None).counts
    units = {(hmm.phones.spelled(unit),): count for unit, count in counts.items()}
    vocabulary = sorted({*units, *(word for words in texts.values() for word in words)})
    words = SimpleNamespace(
        phones=hmm.phones.names, vocabulary=vocabulary, words=iter, pronunciations=iter
    )
    run = StockRun(dataset, lists, stock := Stock(folder, words, CORES))
    run.waves["train"] = {key: run.waves["train"][key] for key in texts}
    run.extract(hmm.cepstra)
    with run.stage("training"):
        stock.make_lexicon()
        sizes = len(hmm.gaussians.weights), len(hmm.gaussians.sizes)
        stock.train(texts, hmm.phones.topology(), *sizes)
    totals = _gmm_ubm(run, ours.gmm("ubm")), *_one_best_and_lattice(run, units)
    scores = [
        run.by_list(
            lambda m, test, _, own=own: (
                own.get((m, test), np.nan) - own.get(("final", test), np.nan)
            )
        )
        for own in totals
    ]
    return run, dict(zip(("gmm-ubm", "one-best", "lattice"), scores, strict=True))


def _each_model(run, command):
    """A number for each test under each model, whose name replaces MODEL."""
    names = ["final", *run.enrollments]
    outputs = run.stock.each(command.replace("MODEL", name) for name in names)
    rows = (
        (name, *row.split())
        for name, o in zip(names, outputs, strict=True)
        for row in o.splitlines()
    )
    return {(name, key): float(value) for name, key, value in rows}


def _gmm_ubm(run, ours):
    """The schedule of Kaldi's speaker recipes. No program does MAP for a UBM, so NumPy ends it."""
    stock, size = run.stock, len(ours.gaussians.weights)
    with run.stage("UBM"):
        for name in run.waves:
            stock.split(
                f"compute-vad ark:{name}-static.JOB.ark ark:- | select-voiced-frames"
                f" ark:{name}.JOB.ark ark:- ark,scp:{name}-voiced.JOB.ark,{name}-voiced.JOB.scp"
            )
            stock.sh(f"cat {name}-voiced.*.scp > {name}-voiced.scp")
        stock.sh(
            f"gmm-global-init-from-feats --num-gauss={size} --num-gauss-init={size // 2}"
            f" --num-iters=20 --num-frames=500000 --num-threads={CORES}"
            " scp:train-voiced.scp final.ubm"
        )
        stock.split(
            "subsample-feats --n=5 ark:train-voiced.JOB.ark ark:few.JOB;"
            "gmm-gselect --n=30 final.ubm ark:few.JOB ark:top.JOB"
        )
        for _ in range(4):
            stock.split("gmm-global-acc-stats --gselect=ark:top.JOB final.ubm ark:few.JOB JOB.gacc")
            stock.sh(
                "gmm-global-sum-accs - *.gacc |"
                "gmm-global-est --remove-low-count-gaussians=false final.ubm - final.ubm"
            )
    with run.stage("gmm-ubm"):
        with (stock.folder / "final.ubm").open("rb") as file:
            file.read(2)
            ubm = replace(ours, gaussians=read_mixtures(file, 1))
        places = stock.places("eval-voiced")
        wanted = {name: [key for key, _ in own] for name, own in run.enrollments.items()}
        for name, keys in (wanted | {"tests": run.tests}).items():
            stock.write(f"{name}.scp", (f"{key} {places[key]}" for key in keys if key in places))
        stock.each(
            f"gmm-global-acc-stats --update-flags=m final.ubm scp:{m}.scp {m}.map" for m in wanted
        )
        for name in wanted:
            statistics = Statistics.parse((stock.folder / f"{name}.map").read_bytes())
            chunks = kaldi_gmm(ubm, statistics.map_means(ubm.gaussians.means, 10)).source
            (stock.folder / f"{name}.ubm").write_bytes(b"".join(chunks))
        stock.sh("gmm-gselect --n=5 final.ubm scp:tests.scp ark:top")
        return _each_model(
            run,
            "gmm-global-get-frame-likes --average --gselect=ark:top"
            " MODEL.ubm scp:tests.scp ark,t:-",
        )


def _one_best_and_lattice(run, units):
    """With the beams of Kaldi's first decoding pass, and lattices as thin as ours."""
    stock, total = run.stock, sum(units.values())
    with run.stage("enrollment"):
        stock.make_loop(list(units), [np.log(total / count) for count in units.values()])
        stock.decode("eval", sorted({k for own in run.enrollments.values() for k, _ in own}), 10)
        stock.sh("cat best.*.ali > enroll.ali")
        places = stock.places("eval")
        for name, own in run.enrollments.items():
            stock.write(f"{name}.scp", (f"{key} {places[key]}" for key, _ in own))
        stock.each(
            f"gmm-acc-stats-ali final.mdl scp:{name}.scp ark:enroll.ali - |"
            f"gmm-est-map --update-flags=m --mean-tau=10 final.mdl - {name}.mdl"
            for name in run.enrollments
        )
    with run.stage("lattices"):
        stock.write_split("tests.JOB.scp", (f"{key} {places[key]}" for key in run.tests))
        stock.split(
            "gmm-latgen-faster --acoustic-scale=0.1 --beam=10 --max-active=2000 --lattice-beam=3"
            " --allow-partial final.mdl HCLG.fst scp:tests.JOB.scp ark:lat.JOB"
            " ark:/dev/null ark:best.JOB.ali"
        )
    with run.stage("one-best"):
        x, paths = run.features(), stock.read_split("best.JOB.ali")
        stock.store_voiced_paths({key: (x[key], path) for key, path in paths.items()})
        one_best = stock.rescore(dict.fromkeys(["final", *run.enrollments], paths))
    with run.stage("lattice"):
        totals = _each_model(
            run,
            "cat lat.* | gmm-rescore-lattice MODEL.mdl ark:- scp:eval.scp ark:- |"
            "lattice-to-post --acoustic-scale=0.1 ark:- ark:/dev/null ark,t:-",
        )
    return one_best, {(name, key): own / 0.1 / len(x[key]) for (name, key), own in totals.items()}
