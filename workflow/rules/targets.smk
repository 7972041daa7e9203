SCORES = "{dataset}/scores/{list}/{system}.txt"
METRICS = ["{dataset}/metrics.tsv", "{dataset}/tables/.made"]
PLOTS = "{dataset}/det/.made"
VERIFIER = "{dataset}/verifier/.made"
RESULTS = [SCORES, *METRICS, PLOTS, "{dataset}/report.html", VERIFIER]


TARGETS = {
    "checks": each_dataset(results("{dataset}/work/check.json")),
    "features": each_dataset(stage("eval_features")),
    "models": each_dataset(
        stage("model", "decoder", "speakers", "gmm_speakers", "voiceprints", "text_model")
    ),
    "scores": each_dataset(results(SCORES)),
    "metrics": each_dataset(results(*METRICS)),
    "plots": each_dataset(results(PLOTS)),
    "alignments": each_dataset(annotated("{dataset}/alignments/{list}/{model}/.made")),
    "decodings": each_dataset(annotated("{dataset}/decodings/{model}/.made")),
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
