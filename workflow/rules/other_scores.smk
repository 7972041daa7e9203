rule match_outside_scores:
    """Put the lines of a user's score file in the order of a list."""
    input:
        trials=files("{dataset}/work/trials/{list}"),
    output:
        scores="{dataset}/work/outside/{list}/{system}.npz",
    log:
        "{dataset}/logs/outside/{list}/{system}.log",
    benchmark:
        "{dataset}/logs/outside/{list}/{system}.tsv"
    priority: 2  # A faulty file should not wait for the training.
    conda:
        environment
    resources:
        mem_mb=request(1000, trials=500),
        runtime=request(10),
    params:
        snapshot="{dataset}/work/snapshot.pickle",
        file=lambda w: outside_file(plan, w),
        code=plan.version("match_outside_scores"),
    script:
        "../scripts/match_outside_scores.py"


rule fit_fusion:
    """Logistic regression on a development list, cross-validated where it shares speakers."""
    input:
        trials=files("{dataset}/work/trials/{list}"),
        parts=files("{dataset}/work/scores/{list}/{part}.npz"),
        development_trials=of_development("{dataset}/work/trials/{list}"),
        development_parts=of_development("{dataset}/work/scores/{list}/{part}.npz"),
    output:
        scores="{dataset}/work/fitted/{list}/{system}.npz",
    log:
        "{dataset}/logs/fitted/{list}/{system}.log",
    benchmark:
        "{dataset}/logs/fitted/{list}/{system}.tsv"
    conda:
        environment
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
