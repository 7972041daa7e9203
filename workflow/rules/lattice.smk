rule compile_lattice_loop:
    """The graph for free decoding into lattices."""
    input:
        **plan.needs("lexicon", "model"),
    output:
        **plan.makes("lattice_loop", "loop_units"),
    log:
        plan.log("lattice_loop"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("loop.make_lattice_loop", background=view.background, loop=view.loop),
    shell:
        "{params.command}"


rule generate_lattices:
    """The lattice and the best path of each recording through the loop."""
    input:
        **plan.needs("model", "lattice_loop", "eval_features"),
    output:
        **plan.makes("lattices", "best_paths", "best_units"),
    log:
        plan.log("lattices"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("lattices.make_lattices", search=view.lattice_search),
    shell:
        "{params.command}"


rule train_gmm:
    """The background model of GMM-UBM."""
    input:
        unpack(plan.mllt_base("gmm")),
        **plan.needs("background_features"),
    output:
        **plan.makes("gmm", "gmm_summary"),
    log:
        plan.log("gmm"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("gmm.train_gmm", gmm=view.gmm_training),
    shell:
        "{params.command}"


rule enroll_gmm:
    """Adapt that model to one shard of the speakers."""
    input:
        **plan.needs("gmm", "eval_features"),
    output:
        **plan.makes("gmm_speakers"),
    log:
        plan.log("gmm_speakers"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "gmm.enroll_gmm", evaluation=view.evaluation, gmm=view.gmm, shard=view.speaker_shard
        ),
    shell:
        "{params.command}"
