"""Every figure of the docs: python -m benchmarks DATA OUT [PART...]

DATA holds the folders `digits`, `sentences`, `chapters`, `mandarin`, `words` and `DSPSpeech-20`.
OUT keeps the runs that the parts share, and must be new for those that time a whole run.
"""

import argparse
import os
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import (
    cluster,
    evaluate,
    hmm_steps,
    inputs,
    lattice,
    login,
    planning,
    results,
    scale,
    tones,
    verifier,
    verifier_decisions,
    whole_runs,
)
from benchmarks.whole_runs import HMM_SYSTEMS, settings_for
from harness.hmm_run import HmmRun
from harness.running import snakemake
from promptsv.verifier import ENGLISH

# Each part, and the datasets that it is measured on. Those down to `verifier` need a quiet machine.
PARTS = {
    "demo": ["demo"],
    "default": ["sentences"],
    "hmm-paper": ["sentences", "digits"],
    "lattice-paper": ["mandarin"],
    "hmm-steps": ["sentences", "digits"],
    "scale": ["sentences"],
    "inputs": ["sentences"],
    "evaluate": ["generated"],
    "planning": ["generated"],
    "verifier": ["sentences"],
    "results": ["chapters", "sentences", "digits"],
    "retraining": ["chapters", "sentences"],
    "lattice": ["mandarin"],
    "login": ["sentences"],
    "decisions": ["sentences"],
    "tones": ["DSPSpeech-20"],
    "cluster": ["sentences"],
}


def measure(part, dataset, out, embedding_model, baseline):
    def hmm_run():
        snakemake(out / "hmm", settings_for(dataset, HMM_SYSTEMS), "metrics")
        return HmmRun(dataset, out / "hmm/results" / dataset.name)

    def trained_verifier():
        snakemake(out / "default", settings_for(dataset), "verifiers")
        return out / "default/results" / dataset.name / "verifier"

    match part:
        case "demo":
            whole_runs.default_run({}, out / "default", baseline)
        case "default":
            whole_runs.default_run(settings_for(dataset), out / "default", baseline)
        case "hmm-paper":
            whole_runs.hmm_paper(dataset, out / "hmm")
        case "lattice-paper":
            whole_runs.lattice_paper(dataset, out / "lattice")
        case "hmm-steps":
            hmm_steps.main(hmm_run())
        case "scale":
            scale.main(hmm_run(), out / "hmm")
        case "inputs":
            inputs.main(dataset)
        case "evaluate":
            evaluate.main()
        case "planning":
            planning.main()
        case "verifier":
            verifier.main(trained_verifier(), dataset)
            if embedding_model:
                verifier.main(ENGLISH, dataset, embedding_model, calls=0)
        case "results":
            results.main(dataset, out / "results", embedding_model)
        case "retraining":
            results.retrained(dataset, out / "retrained")
        case "lattice":
            lattice.main(dataset, out / "lattice")
        case "login":
            login.main(trained_verifier(), dataset.parent)
            if embedding_model:
                print("-- the English verifier")
                login.main(ENGLISH, dataset.parent, embedding_model=embedding_model)
        case "decisions":
            verifier_decisions.main(trained_verifier(), dataset)
        case "tones":
            tones.main(dataset, dataset.with_name("mandarin"), out)
        case "cluster":
            cluster.main(dataset, out / "cluster")


def main():
    def path(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=path)
    parser.add_argument("out", type=path)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="by default, all")
    parser.add_argument("--datasets", nargs="+", help="instead of each part's own")
    parser.add_argument("--embedding-model", type=path, help="an ONNX file, such as CAM++")
    parser.add_argument(
        "--baseline", type=path, help="a checkout to time beside `demo` and `default`"
    )
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each job would compile our modules again.
    for part in given.parts or PARTS:
        for name in given.datasets or PARTS[part]:
            print(f"\n== {part}, {name}", flush=True)
            with threadpool_limits(1):
                measure(
                    part, given.data / name, given.out / name, given.embedding_model, given.baseline
                )


main()
