rule score:
    """One system's scores for one shard of a list. The scoring method names its inputs."""
    input:
        unpack(plan.scoring_inputs),
    output:
        **plan.makes("shard_scores"),
    log:
        plan.log("shard_scores"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("score.score_shard", system=view.system, code=view.scoring_module),
    shell:
        "{params.command}"


rule gather_scores:
    """Put the shards' scores in the order of the list."""
    input:
        **plan.needs("trials", "shard_scores"),
    output:
        **plan.makes("scores", "score_text"),
    log:
        plan.log("scores"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("gather.gather_scores"),
    shell:
        "{params.command}"
