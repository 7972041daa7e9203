"""The files of a finished run of the lattice paper's systems, for tests and benchmarks."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from harness.running import models_of, snakemake
from kaldi_local.archives import MatrixStore, entries, matrix_entries, read_alignments
from kaldi_local.gmm import Gmm
from kaldi_local.lattices import LatticeStore
from kaldi_local.model import Hmm
from kaldi_local.runner import In, run
from kaldi_local.statistics import mixture_bytes
from promptsv.corpora.demo import Options, write_demo
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.speakers import SpeakerModels
from promptsv.systems import methods

SYSTEMS = [
    *("one-best-ci", "lattice-ci", "lattice-cd-ci", "gmm-ubm", "one-best", "lattice"),
    *("gmm-ubm-mllt", "lattice-mllt", "lattice-fusion"),
]
CHARACTERS = "妈麻马山水天人心书猫狗花"


@dataclass(frozen=True)
class Run:
    results: Path
    dataset: str

    @cached_property
    def models(self):
        return models_of(self.results, self.dataset)

    @property
    def background(self):
        return self.models.parent

    @property
    def work(self):
        return self.results / self.dataset / "work"

    def files(self, pattern):
        return sorted(self.work.glob(pattern), key=lambda path: int(path.name.partition(".")[0]))

    def hmm(self, model):
        return Hmm.load(self.models / "models" / model)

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

    def gmm_speakers(self, name):
        return SpeakerModels(self.files(f"gmm-speakers/{name}/*.npy"))

    def scores(self, system, trials="test"):
        return Scores.load(self.work / f"shard-scores/{trials}/{system}/0.npz")

    def rescored(self, system, files, shard="0", **options):
        """One shard under `lattice`, `one-best` or `gmm-ubm`, with other input files or options."""
        paths, folder = self.files("lattices/cd/*.paths.ark.gz"), self.hmm("cd").folder
        inputs = {
            "trials": [self.work / "trials/test"],
            "eval_features": self.files("features/paper/*.ark"),
            "eval_unusable": self.files("features/paper/*.json"),
            "model": [folder],
            "speakers": self.files("speakers/cd/mllr-map/*.npy"),
            "decoder": [folder],
            "decoder_lattices": self.files("lattices/cd/*.ark"),
            "decoder_paths": paths,
            "best_paths": paths,
            "gmm": [self.background / "gmms/ubm.npz"],
            "gmm_speakers": self.files("gmm-speakers/ubm/*.npy"),
        }
        settings = {"scoring": system, **methods.load(system).options, **options}
        return methods.score_shard(ShardJob(inputs | files, int(shard), settings))


def run_lattice_systems(workspace, digits):
    mandarin = workspace / "data" / "mandarin"
    if not mandarin.exists():
        size = Options(8, 6, speakers=4, enrollment_recordings=6, test_recordings=3)
        mandarin.mkdir(parents=True)
        write_demo(mandarin, size, _sentence, _sentence)
    models = {
        "hmm": {"monophone_iterations": 3},
        "ci": {"monophone_iterations": 4, "state_gaussians": 4},
        "cd": {"triphone_iterations": 2, "state_gaussians": 2},
    }
    settings = {
        "models": models,
        # Generated speech is so clear that only a wide search finds a second path.
        "search": {"decode_beam": 30, "lattice_beam": 20},
        "datasets": {"mandarin": {"path": str(mandarin), "units": "phones", "systems": SYSTEMS}},
    }
    snakemake(workspace / "lattice-run", settings, "--", "results/mandarin/report.html")
    # Among ten words, so wide a search would take longer than all the rest.
    datasets = {"digits": {"path": str(digits), "systems": ["lattice-ci"]}}
    snakemake(workspace / "lattice-run", {"models": models, "datasets": datasets}, "scores")
    return Run(workspace / "lattice-run" / "results", "mandarin")


def _sentence(rng):
    return "".join(rng.choices(CHARACTERS, k=8))


def kaldi_model(hmm, means):
    """The model file of a speaker."""
    transitions = hmm.model.read_bytes().partition(b"<DiagGMM> ")[0]
    return In([transitions, mixture_bytes(hmm.gaussians.with_means(means))])


def kaldi_gmm(gmm, means):
    return In([b"\0B", mixture_bytes(gmm.gaussians.with_means(means))])


def lattice_archive(store, keys):
    return In(entries((key, store.encoded(key)) for key in keys), "ark:")


def feature_archive(features):
    return In(matrix_entries(features.items()), "ark,s,cs:")


def kaldi_selection(ubm, features, top):
    """Kaldi's own `--gselect`. It would take some unsorted lists for ranges."""
    text = run(["gmm-gselect", f"--n={top}", ubm, features, "ark,t:-"]).decode()
    lines = []
    for key, _, frames in (line.partition(" ") for line in text.splitlines()):
        rows = (" ".join(sorted(row.split(), key=int)) for row in frames.split(";")[:-1])
        lines.append(f"{key} {' ; '.join(rows)} ;\n".encode())
    return In(lines, "--gselect=ark,s,cs:")


def kaldi_totals(model, lattices, features, scale):
    """Kaldi's own forward total of each lattice under one model."""
    text = run(
        ["gmm-rescore-lattice", model, lattices, features, "ark:-"],
        ["lattice-to-post", f"--acoustic-scale={scale}", "ark:-", "ark:/dev/null", "ark,t:-"],
    )
    return np.array(text.split()[1::2], float)
