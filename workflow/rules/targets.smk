from itertools import product

SCORES = DATASET + "/scores/{list}/{system}.txt"
METRICS = [DATASET + "/metrics.tsv", DATASET + "/tables/.made"]
PLOTS = DATASET + "/det/.made"
VERIFIER = DATASET + "/verifier/.made"
RESULTS = [SCORES, *METRICS, PLOTS, DATASET + "/report.html", VERIFIER]


def each_dataset(find, datasets=config["datasets"]):
    """One input function for each dataset, so that all are imported and checked at once."""
    return [partial(lambda _, name: find({"dataset": name}), name=name) for name in datasets]


def results(*patterns):
    def find(w):
        wanted = [p for p in patterns if p != VERIFIER or outcome.exports_verifier(plan, w)]
        return [plan.checked(w), *(path for p in wanted for path in plan.paths(p, w))]

    return find


def stage(*names):
    """Those of SCORING_INPUTS that the systems, or their parts, score with."""

    def find(w):
        for system in plan.used_systems(w["dataset"]):
            for name in set(names) & set(methods.load(config["systems"][system]["scoring"]).needs):
                yield from plan.paths(SCORING_INPUTS[name], w, system=system)

    return find


def scores_of(*systems):
    """On every list that it can score, whether or not the dataset names it."""

    def find(w):
        for name, system in product(plan.dataset(w).lists, systems):
            if plan.can_score(w["dataset"], name, system):
                yield from plan.paths(SCORES, w, list=name, system=system)

    return find


TARGETS = {
    "checks": each_dataset(results(WORK + "/check.json")),
    "features": each_dataset(stage("eval_features")),
    "models": each_dataset(
        stage("model", "decoder", "speakers", "gmm_speakers", "voiceprints", "text_model")
    ),
    "scores": each_dataset(results(SCORES)),
    "metrics": each_dataset(results(*METRICS)),
    "plots": each_dataset(results(PLOTS)),
    "alignments": each_dataset(annotated(DATASET + "/alignments/{list}/{model}/.made")),
    "decodings": each_dataset(annotated(DATASET + "/decodings/{model}/.made")),
    "verifiers": each_dataset(results(VERIFIER)),
    "kaldi-models": each_dataset(kaldi_folders),
    **{f"dataset-{name}": each_dataset(results(*RESULTS), [name]) for name in config["datasets"]},
    **{f"system-{name}": each_dataset(scores_of(name)) for name in config["systems"]},
    **{
        f"system-{name}": each_dataset(scores_of(*sweep["systems"]))
        for name, sweep in config["sweeps"].items()
    },
    **session.named_files(),
}

for target_name, target_files in TARGETS.items():

    rule:
        name:
            target_name
        input:
            target_files,
