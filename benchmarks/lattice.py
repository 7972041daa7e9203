"""The lattice paper's systems: their error rates, and their accuracy and speed beside Kaldi's."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import print_costs, run_seconds, timed
from benchmarks.whole_runs import settings_for
from harness.lattice_run import SYSTEMS, Run, kaldi_gmm, kaldi_model, kaldi_selection, kaldi_totals
from kaldi_local.archives import (
    entries,
    matrix_entries,
    read_matrices,
    write_archive,
)
from kaldi_local.graphs import ACOUSTIC_SCALE, compile_loop
from kaldi_local.lattices import generate_lattices
from kaldi_local.runner import In, Out, run
from promptsv.data.dataset import read_data_dir, read_enrollments
from promptsv.data.trials import TrialList
from promptsv.evaluation.bootstrap import paired_ratio
from promptsv.evaluation.decoding_accuracy import count_errors
from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summarise import summarise
from promptsv.lexicon.lexicon import Lexicon, pronounce_transcripts
from promptsv.pipeline.config import load_config
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard import TrialShard
from promptsv.steps.loop import Loop

# Each of the paper's claims is that a system errs less than another.
CLAIMS = [
    ("lattice-ci", "one-best-ci"),
    ("lattice-cd-ci", "one-best-ci"),
    ("lattice-cd-ci", "lattice-ci"),
    ("one-best", "one-best-ci"),
    ("lattice", "lattice-cd-ci"),
    ("gmm-ubm", "one-best"),
    ("lattice", "one-best"),
    ("lattice", "gmm-ubm"),
    ("gmm-ubm-mllt", "gmm-ubm"),
    ("lattice-mllt", "lattice"),
    ("gmm-ubm-mllt", "lattice-mllt"),
    ("lattice-fusion", "gmm-ubm-mllt"),
    ("lattice-fusion", "lattice-mllt"),
]
# Kaldi's time is the same for every model, so it scores only this many of them.
STOCK_MODELS = 4


class TrialSet:
    """One list of a run."""

    def __init__(self, finished, dataset, name):
        self.run, self.name, self.folder = finished, name, finished.work / "trials" / name
        self.trials = TrialList.load(self.folder / "trials.npz")
        self.shards = {
            path.stem: TrialShard.load(path) for path in sorted(self.folder.glob("[0-9]*.npz"))
        }
        self.keys = sorted({key for shard in self.shards.values() for key in shard.recordings})
        self.utterances = read_data_dir(dataset / "eval", False)
        speaker = {u.id: u.speaker for u in self.utterances}
        self.models = read_enrollments(dataset)
        of_model = {model: speaker[own[0]] for model, own in self.models.items()}
        self.speakers = Speakers.of(self.trials, of_model, speaker)

    def stored(self, system):
        return Scores.load(self.run.work / f"scores/{self.name}/{system}.npz").score

    def rescored(self, system, files, **options):
        scores = np.empty(len(self.trials), np.float32)
        for number, shard in self.shards.items():
            own = self.run.rescored(system, files | {"trials": [self.folder]}, number, **options)
            scores[shard.row] = own.score
        return scores

    def eers(self, scores):
        """Against imposters: the EER of the sample, then of each draw of its speakers."""
        systems = [("system", Scores(scores, np.zeros(len(scores), np.int8)))]
        (system,) = summarise(self.name, self.trials, self.speakers, systems, Costs()).systems
        return (system.shown().get("imposter-correct") or system.shown()["nontarget"]).draws["eer"]


def with_interval(eers):
    low, high = np.nanquantile(eers[1:], [0.025, 0.975])
    return f"{eers[0]:.2f} ({low:.1f} to {high:.1f})"


def compared(eers, base):
    """The change from `base` in percent, with a paired 95% interval."""
    ratio = paired_ratio(eers, base)
    change, low, high = (100 * (value - 1) for value in (ratio.value, ratio.low, ratio.high))
    return f"{change:+.0f} ({low:+.0f} to {high:+.0f})"


def print_results(sets, scratch):
    """Columns are the lists and their sum. All lists draw the same speakers."""
    scores = {system: [trials.stored(system) for trials in sets] for system in SYSTEMS}
    archives, single = sets[0].run.files("lattices/cd/*.ark"), scratch / "single.ark"
    lattices = In(map(Path.read_bytes, archives), "ark:")
    run(["lattice-1best", f"--acoustic-scale={ACOUSTIC_SCALE}", lattices, Out(single, "ark:")])
    variants = {
        "one path, own states": ({"decoder_lattices": [single]}, {}),
        "lattice, fixed states": ({}, {"state_shift": 0}),
        "lattice, any shift": ({}, {"state_shift": 1000}),
    }
    for name, (files, options) in variants.items():
        scores[name] = [trials.rescored("lattice", files, **options) for trials in sets]
    eers = {}
    for system, own in scores.items():
        each = list(map(TrialSet.eers, sets, own))
        eers[system] = [*each, sum(each)]
        print(system, *map(with_interval, eers[system]), sep=" | ")
    for system, base in [*CLAIMS, *((name, "one-best") for name in variants)]:
        print(system, base, *map(compared, eers[system], eers[base]), sep=" | ")


def print_accuracy(finished, dataset, stock, scratch):
    """On the enrollments, also with the model that stock Kaldi has left in the folder `stock`."""
    lexicon, ours = Lexicon.load(finished.models / "lexicon.json"), finished.hmm("cd")
    background, evaluated = (
        read_data_dir(dataset / part, False) for part in ("background", "eval")
    )
    loop, store = Loop.of(background, lexicon, "syllables", None), finished.store()
    units = list(loop.counts)
    said = pronounce_transcripts(lexicon, ((key, evaluated[key].text) for key in store.frames))
    search = load_config({})["search"]
    pruning = search["decode_beam"], search["lattice_max_active"], 0.1

    def report(name, hmm, graph):
        scored = ((key, hmm.log_likelihoods(store[key])) for key in said)
        best = generate_lattices(hmm, graph, units, scored, scratch / "lattices", *pruning)
        decoded = ([" ".join(units[n - 1]) for n in best[key].labels] for key in said)
        found = count_errors(loop.splitter, zip(said.values(), decoded, strict=True))
        print(f"{name}: {1 - found['errors'] / found['units']:.1%} of {found['units']}", flush=True)

    report("unigram", ours, loop.graph(ours, unigram=True))
    report(
        "equally likely units", ours, compile_loop(ours, [[u] for u in units], np.log(len(units)))
    )
    if (theirs := replace(ours, folder=stock)).model.exists():
        report("Kaldi's schedule", theirs, loop.graph(theirs, unigram=True))


def depth(archive):
    """How many arcs cross a frame, averaged over the lattices."""
    text = run(["lattice-depth", In(archive, "ark:"), "ark,t:-"])
    return np.array(text.split()[1::2], float).mean()


def print_speed(trials, scratch):
    """Every model against every test. Kaldi is given its features ready made."""
    finished, store, seconds = trials.run, trials.run.store(), {}
    paths, lattices = finished.best_paths("cd"), finished.lattices("cd")
    hmm, gmm = finished.hmm("cd"), finished.gmm("ubm")
    keys = [key for key in trials.keys if key in paths and hmm.is_voiced[paths[key]].any()]
    models = len(trials.models)
    test, model = np.repeat(keys, models), np.tile(np.arange(models), len(keys))
    TrialShard(np.arange(len(test)), model, test, 0 * test).save(scratch / "0.npz")
    TrialShard(*np.array([[0], [0], [keys[0]], [0]])).save(scratch / "1.npz")

    def ours(system, **options):
        finished.rescored(system, {"trials": [scratch]}, "1", **options)  # loads the libraries
        with timed(seconds, "ours"):
            scores = finished.rescored(system, {"trials": [scratch]}, **options).score
        return scores.reshape(len(keys), models)[:, :STOCK_MODELS].T

    def report(what, own, stock):
        """Kaldi's work on the background model is shared by all the speaker models."""
        stock_seconds = seconds["shared"] + seconds["stock"] * models / STOCK_MODELS
        print(
            f"{what}, {len(keys)} tests x {models} models: "
            f"{len(test) / seconds['ours']:,.0f} trials a CPU second, "
            f"Kaldi {len(test) / stock_seconds:,.0f}: {stock_seconds / seconds['ours']:.0f}x; "
            f"scores differ by at most {np.abs(own - stock).max():.0e}"
        )

    def archive(name, chunks):
        write_archive(scratch / name, chunks)
        return In(scratch / name, "ark,s,cs:")

    stored = archive("lattices", entries((key, lattices.encoded(key)) for key in keys))
    features = archive("features", matrix_entries((key, hmm.features(store[key])) for key in keys))
    files = [kaldi_model(hmm, own) for own in finished.speakers("cd").means(range(STOCK_MODELS))]
    with timed(seconds, "shared"):
        background = kaldi_totals(hmm.model, stored, features, ACOUSTIC_SCALE)
    with timed(seconds, "stock"):
        totals = np.array([kaldi_totals(file, stored, features, ACOUSTIC_SCALE) for file in files])
    stock = (totals - background) / ACOUSTIC_SCALE / [store.frames[key] for key in keys]
    ours("lattice")
    print(f"lattices with own states: {len(test) / seconds['ours']:,.0f} trials a CPU second")
    # Kaldi's programs can neither leave silence out nor move a state.
    own = ours("lattice", keep_silence=True, acoustic_scale=ACOUSTIC_SCALE, state_shift=0)
    report(f"lattices of depth {depth(stored.source):.0f}", own, stock)

    features = archive("features", matrix_entries((key, gmm.features(store[key])) for key in keys))
    files = [kaldi_gmm(gmm, own) for own in finished.gmm_speakers("ubm").means(range(STOCK_MODELS))]
    ubm = kaldi_gmm(gmm, gmm.gaussians.means)

    def frame_likes(file):
        return run(["gmm-global-get-frame-likes", top, file, features, "ark:-"])

    top = kaldi_selection(ubm, features, 5)
    with timed(seconds, "shared"):
        run(["gmm-gselect", "--n=5", ubm, features, "ark:-"])
        outputs = [frame_likes(ubm)]
    with timed(seconds, "stock"):
        outputs += map(frame_likes, files)
    likes = np.array([[x.mean() for _, x in read_matrices(io.BytesIO(own))] for own in outputs])
    report(f"a UBM of {len(gmm.gaussians.weights)}", ours("gmm-ubm"), likes[1:] - likes[0])


def main(dataset, folder, lists=("clean", "mismatch")):
    """Goes on from the run in `folder`, if there is one."""
    run_seconds(folder, settings_for(dataset, SYSTEMS))
    print_costs(folder)
    finished = Run(folder / "results", dataset.name)
    sets = [TrialSet(finished, dataset, name) for name in lists]
    with tempfile.TemporaryDirectory() as scratch:
        print_results(sets, Path(scratch))
        print_speed(sets[0], Path(scratch))
        print_accuracy(finished, dataset, folder / "stock", Path(scratch))
