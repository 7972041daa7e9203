from promptsv.evaluation import TEMPLATES
from promptsv.pipeline.other_scores import outside_file
from promptsv.pipeline.stamps import file_stamp

# What the report reads of the systems that name a `model`, an `adaptation` or a `gmm`.
REPORTED = {
    "lexicon": ("model", BACKGROUND + "/lexicon.json"),
    "model": ("model", BACKGROUND + "/models/{model}"),
    "features": ("model", WORK + "/features/{front_end}/{eval_shard}.ark"),
    "enrollment": ("adaptation", WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.json"),
    "gmm_summary": ("gmm", BACKGROUND + "/gmms/{gmm}.json"),
}


def reported_models(wildcards):
    found = {}
    for name in plan.used_systems(wildcards.dataset):
        system, known = config["systems"][name], plan.implied(dict(wildcards, system=name))
        if "model" in system:  # its own front end, which need not be the system's
            known["front_end"] = config["models"][system["model"]]["front_end"]
        own = {
            kind: plan.paths(path, known) for kind, (key, path) in REPORTED.items() if key in system
        }
        if "embedding_model" in methods.load(system["scoring"]).options:
            own["embedding"] = if_embedded(SHARED + "/embeddings/{embedding}.onnx")(known)
        for kind, paths in own.items():
            found[kind] = list(dict.fromkeys(found.get(kind, []) + paths))
    return found


def own_sweeps(wildcards):
    """So that a sweep of another dataset redraws nothing here."""
    systems = set(plan.systems(wildcards.dataset))
    sweeps = config["sweeps"].items()
    return {name: sweep for name, sweep in sweeps if systems >= sweep["systems"].keys()}


def data_digests(wildcards):
    found = {
        "dataset": plan.dataset(wildcards).stamp,
        "background": plan.background(wildcards).stamp,
    }
    for system in plan.used_systems(wildcards.dataset):
        for name in plan.dataset(wildcards).lists if "path" in config["systems"][system] else []:
            found |= outside_file(plan, dict(wildcards, system=system, list=name))
    return found


rule summarise_list:
    """Every metric of one list, with curves thin enough that nothing later reads the scores."""
    input:
        trials=files(WORK + "/trials/{list}"),
        scores=files(WORK + "/scores/{list}/{system}.npz"),
    output:
        summary=WORK + "/summaries/{list}.json",
    log:
        DATASET + "/logs/summaries/{list}.log",
    benchmark:
        DATASET + "/logs/summaries/{list}.tsv"
    resources:
        mem_mb=request(1000, trials=500),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        speakers=lambda w: plan.dataset(w).speakers,
        order=lambda w: plan.paths("{system}", w),
        costs=config["costs"],
        code=plan.version("summarise_list"),
    script:
        "../scripts/summarise_list.py"


rule tabulate:
    """metrics.tsv, and the main tables as Markdown and LaTeX."""
    input:
        summary=files(WORK + "/summaries/{list}.json"),
    output:
        metrics=DATASET + "/metrics.tsv",
        tables=DATASET + "/tables/.made",
    log:
        DATASET + "/logs/metrics.log",
    benchmark:
        DATASET + "/logs/metrics.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        synthetic=lambda w: plan.dataset(w).synthetic,
        tables=config["tables"],
        labels=config["labels"],
        code=plan.version("tabulate"),
    script:
        "../scripts/tabulate.py"


rule plot_det:
    """DET plots that compare systems, trial types and groups; EER against a swept setting."""
    input:
        summary=files(WORK + "/summaries/{list}.json"),
    output:
        det=DATASET + "/det/.made",
    log:
        DATASET + "/logs/det.log",
    benchmark:
        DATASET + "/logs/det.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        plots=config["plots"],
        labels=config["labels"],
        sweeps=own_sweeps,
        synthetic=lambda w: plan.dataset(w).synthetic,
        code=plan.version("plot_det"),
    script:
        "../scripts/plot_det.py"


rule write_report:
    """One page with all that a reader needs to judge a dataset's results."""
    input:
        unpack(reported_models),
        summary=files(WORK + "/summaries/{list}.json"),
        det=DATASET + "/det/.made",
        metrics=DATASET + "/metrics.tsv",
        check=WORK + "/check.json",
    output:
        report=DATASET + "/report.html",
        aligner=WORK + "/aligner.json",
    log:
        DATASET + "/logs/report.log",
    benchmark:
        DATASET + "/logs/report.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        config=lambda w: outcome.own_settings(plan, w),
        sweeps=own_sweeps,
        tables=config["tables"],
        digests=data_digests,
        # A param that takes `output` is only passed on, and causes no rerun.
        embedding_models=lambda w, output: config["embedding_models"],
        synthetic=lambda w: plan.dataset(w).synthetic,
        skipped=lambda w: outcome.skipped(plan, w),
        logs=lambda w: [
            f"{owner}/logs".format(**plan.implied(w)) for owner in (BACKGROUND, DATASET)
        ],
        templates=[file_stamp(path) for path in sorted(TEMPLATES.iterdir())],
        code=plan.version("write_report"),
    script:
        "../scripts/write_report.py"
