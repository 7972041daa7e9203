rule sample_rate:
    """Choose 8 or 16 kHz from the background recordings."""
    input:
        **plan.needs("checked"),
    output:
        **plan.makes("rate"),
    log:
        plan.log("rate"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("features.choose_rate", background=view.background, audio=view.background_audio),
    shell:
        "{params.command}"


rule background_features:
    """Cepstra of one shard of the background."""
    input:
        **plan.needs("rate"),
    output:
        **plan.makes("background_features", "background_unusable"),
    log:
        plan.log("background_features"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "features.background_features",
            background=view.background,
            front_end=view.front_end,
            shard=view.background_shard,
        ),
    shell:
        "{params.command}"


rule eval_features:
    """Cepstra of one shard of the enrollment and test recordings."""
    input:
        **plan.needs("rate"),
    output:
        **plan.makes("eval_features", "eval_unusable"),
    log:
        plan.log("eval_features"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "features.eval_features",
            evaluation=view.evaluation,
            front_end=view.front_end,
            shard=view.eval_shard,
        ),
    shell:
        "{params.command}"
