from promptsv.evaluation import TEMPLATES
from promptsv.pipeline.stamps import file_stamp

# What the report shows of the systems that name a `model`, an `adaptation` or a `gmm`.
REPORTED = {
    "rate": ("model", BACKGROUND + "/rate.json"),
    "lexicon": ("model", BACKGROUND + "/lexicon.json"),
    "model": ("model", BACKGROUND + "/models/{model}"),
    "enrollment": (
        "adaptation",
        WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.json",
    ),
    "gmm_summary": ("gmm", BACKGROUND + "/gmms/{gmm}.json"),
}


def reported_models(wildcards):
    found = {}
    for system in plan.used_systems(wildcards.dataset):
        for name, (key, pattern) in REPORTED.items():
            if key in config["systems"][system]:
                paths = found.get(name, []) + plan.paths(pattern, wildcards, system=system)
                found[name] = list(dict.fromkeys(paths))
    return found


def reported_front_ends(wildcards):
    names = [Path(path).name for path in reported_models(wildcards).get("model", [])]
    return {name: config["front_ends"][config["models"][name]["front_end"]] for name in names}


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
        mem_mb=request(1500, recordings=5, trials=500),
        runtime=request(10, trials=2),
    params:
        snapshot=WORK + "/snapshot.pickle",
        speakers=lambda w: plan.dataset(w).speakers,
        systems=lambda w: [
            s for s in plan.systems(w.dataset) if plan.can_score(w.dataset, w.list, s)
        ],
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
        mem_mb=1500,
        runtime=10,
    params:
        synthetic=lambda w: plan.dataset(w).synthetic,
        code=plan.version("tabulate"),
    script:
        "../scripts/tabulate.py"


rule plot_det:
    """DET plots that compare systems and trial types."""
    input:
        summary=files(WORK + "/summaries/{list}.json"),
    output:
        det=DATASET + "/det/.made",
    log:
        DATASET + "/logs/det.log",
    benchmark:
        DATASET + "/logs/det.tsv"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        plots=config["plots"],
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
    log:
        DATASET + "/logs/report.log",
    benchmark:
        DATASET + "/logs/report.tsv"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        snapshot=WORK + "/snapshot.pickle",
        config=lambda w: outcome.own_settings(plan, w),
        front_ends=reported_front_ends,
        synthetic=lambda w: plan.dataset(w).synthetic,
        skipped=lambda w: outcome.skipped(plan, w),
        logs=lambda w: [
            f"{owner}/logs".format(**plan.implied(w)) for owner in (BACKGROUND, DATASET)
        ],
        templates=[file_stamp(path) for path in sorted(TEMPLATES.iterdir())],
        code=plan.version("write_report"),
    script:
        "../scripts/write_report.py"
