"""The files of a finished run of the lattice paper's systems, for tests and benchmarks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kaldi_local.archives import MatrixStore, entries, matrix_entries, read_alignments
from kaldi_local.gmm import Gmm
from kaldi_local.lattices import LatticeStore
from kaldi_local.model import Hmm
from kaldi_local.runner import In, run
from kaldi_local.statistics import mixture_bytes
from promptsv.corpora.demo import DemoSize, write_demo
from promptsv.scoring.scores import Scores
from promptsv.scoring.speakers import SpeakerModels
from promptsv.steps.job import Job
from promptsv.steps.score import score_shard
from tests.running import snakemake

SYSTEMS = [
    *("one-best-ci", "lattice-ci", "lattice-cd-ci", "gmm-ubm", "one-best", "lattice"),
    *("gmm-ubm-mllt", "lattice-mllt", "lattice-fusion"),
]
CHARACTERS = "妈麻马山水天人心书猫狗花"


@dataclass(frozen=True)
class Run:
    results: Path
    dataset: str
    background: Path

    @property
    def work(self):
        return self.results / self.dataset / "work"

    def files(self, pattern):
        return sorted(self.work.glob(pattern), key=lambda path: int(path.name.partition(".")[0]))

    def hmm(self, model):
        return Hmm.load(self.background / "models" / model)

    def gmm(self, name):
        return Gmm.load(self.background / "gmms" / f"{name}.npz")

    def store(self):
        return MatrixStore(self.files("features/paper/*.ark"))

    def lattices(self, model):
        return LatticeStore(self.files(f"lattices/{model}/*.ark"))

    def best_paths(self, model):
        archives = map(read_alignments, self.files(f"lattices/{model}/*.paths.ark.gz"))
        return {key: path for archive in archives for key, path in archive}

    def speakers(self, model):
        return SpeakerModels(self.files(f"speakers/{model}/mllr-map/*.npy"))

    def scores(self, system, trials="test"):
        return Scores.load(self.work / f"shard-scores/{trials}/{system}/0.npz")

    def rescored(self, lattices, output, trials="test", shard=0, model="cd", **options):
        """The scores of one shard under `lattice`, with this archive in place of the run's."""
        inputs = {
            "trials": [self.work / "trials" / trials],
            "eval_features": self.files("features/paper/*.ark"),
            "eval_unusable": self.files("features/paper/*.json"),
            "model": [self.hmm(model).folder],
            "speakers": self.files(f"speakers/{model}/mllr-map/*.npy"),
            "decoder": [self.hmm("cd").folder],
            "decoder_lattices": [lattices],
            "decoder_paths": self.files("lattices/cd/*.paths.ark.gz"),
            "best_paths": self.files("lattices/cd/*.paths.ark.gz"),
        }
        system = {"scoring": "lattice", "keep_silence": False, "acoustic_scale": 0.1} | options
        outputs = {"shard_scores": output}
        score_shard(Job({"trial_shard": str(shard)}, inputs, outputs, {"system": system}, 1))
        return Scores.load(output)


def run_lattice_systems(workspace, digits):
    mandarin = workspace / "data" / "mandarin"
    if not mandarin.exists():
        size = DemoSize(8, 6, speakers=4, enrollment_recordings=6, test_recordings=3)
        mandarin.mkdir(parents=True)
        write_demo(mandarin, size, _sentence, _sentence)
    settings = {
        "models": {
            "hmm": {"monophone_iterations": 3},
            "ci": {"monophone_iterations": 4, "state_gaussians": 4},
            "cd": {"triphone_iterations": 2, "state_gaussians": 2},
        },
        "search": {"lattice_beam": 6},
        "datasets": {
            "mandarin": {"path": str(mandarin), "units": "phones", "systems": SYSTEMS},
            "digits": {"path": str(digits), "systems": ["lattice-ci"]},
        },
    }
    targets = ["results/mandarin/report.html", "results/digits/scores/test/lattice-ci.txt"]
    snakemake(workspace / "lattice-run", settings, "--", *targets)
    results = workspace / "lattice-run" / "results"
    (gmms,) = results.glob("_shared/backgrounds/*/gmms")
    return Run(results, "mandarin", gmms.parent)


def _sentence(rng):
    return "".join(rng.choices(CHARACTERS, k=8))


def kaldi_model(hmm, means):
    """The model file of a speaker."""
    transitions = hmm.model.read_bytes().partition(b"<DiagGMM> ")[0]
    return In([transitions, mixture_bytes(hmm.gaussians.with_means(means))])


def lattice_archive(store, keys):
    return In(entries((key, store.encoded(key)) for key in keys), "ark:")


def feature_archive(features):
    return In(matrix_entries(features.items()), "ark,s,cs:")


def kaldi_totals(model, lattices, features, scale):
    """Kaldi's own forward total of each lattice under one model."""
    text = run(
        ["gmm-rescore-lattice", model, lattices, features, "ark:-"],
        ["lattice-to-post", f"--acoustic-scale={scale}", "ark:-", "ark:/dev/null", "ark,t:-"],
    )
    return np.array(text.split()[1::2], float)
