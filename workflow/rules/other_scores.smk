from promptsv.pipeline.other_scores import development, outside_file


rule match_outside_scores:
    """Put the lines of a user's score file in the order of a list."""
    input:
        trials=files(WORK + "/trials/{list}"),
    output:
        scores=WORK + "/outside/{list}/{system}.npz",
    log:
        DATASET + "/logs/outside/{list}/{system}.log",
    benchmark:
        DATASET + "/logs/outside/{list}/{system}.tsv"
    priority: 2  # A faulty file should not wait for the training.
    resources:
        mem_mb=request(1000, trials=500),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        file=lambda w: outside_file(plan, w),
        code=plan.version("match_outside_scores"),
    script:
        "../scripts/match_outside_scores.py"


def of_development(pattern):
    return lambda w: plan.paths(pattern, development(plan, w))


rule fit_fusion:
    """Logistic regression on a development list, cross-validated where it shares speakers."""
    input:
        trials=files(WORK + "/trials/{list}"),
        parts=files(WORK + "/scores/{list}/{part}.npz"),
        development_trials=of_development(WORK + "/trials/{list}"),
        development_parts=of_development(WORK + "/scores/{list}/{part}.npz"),
    output:
        scores=WORK + "/fitted/{list}/{system}.npz",
    log:
        DATASET + "/logs/fitted/{list}/{system}.log",
    benchmark:
        DATASET + "/logs/fitted/{list}/{system}.tsv"
    resources:
        mem_mb=request(1000, trials=500),
        runtime=request(10),
    params:
        development=lambda w: config["systems"][w.system]["development"],
        speakers=lambda w: [plan.dataset(each).speakers for each in (w, development(plan, w))],
        costs=config["costs"],
        code=plan.version("fit_fusion"),
    script:
        "../scripts/fit_fusion.py"
