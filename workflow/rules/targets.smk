from promptsv.pipeline.targets import Targets

targets = Targets(plan)


rule checks:
    """Import and check every dataset."""
    input:
        targets.files("check"),


rule features:
    """The features of the enrollment and test recordings."""
    input:
        targets.stage("features"),


rule models:
    """The background and speaker models."""
    input:
        targets.stage("models", "speakers", "gmms", "gmm-speakers", "voice", "voiceprints", "text"),


rule scores:
    """The score files."""
    input:
        targets.files("score_text"),


rule metrics:
    """metrics.tsv and the tables."""
    input:
        targets.files("metrics", "tables"),


rule plots:
    """The DET plots, without the reports."""
    input:
        targets.files("det"),


rule verifiers:
    """The verifier of each dataset that runs `recommended`, without scoring any trial."""
    input:
        targets.files("verifier"),


for dataset_name in plan.config["datasets"]:

    rule:
        name:
            f"dataset-{dataset_name}"
        input:
            targets.dataset(dataset_name, *RESULTS),


for system_name in plan.config["systems"]:

    rule:
        name:
            f"system-{system_name}"
        input:
            targets.system(system_name),
