rule train_hmm:
    """Viterbi training of a background model, with tree tying for triphones."""
    input:
        unpack(plan.mllt_base("model")),
        **plan.needs("lexicon", "background_features"),
    output:
        **plan.makes("model"),
    log:
        plan.log("model"),
    conda:
        ENVIRONMENT
    threads: resources.training_threads(most=8)
    params:
        **plan.step("training.train_model", background=view.background, model=view.model),
    shell:
        "{params.command}"


rule enroll:
    """Adapt the background model to one shard of the speakers."""
    input:
        unpack(plan.enrollment_inputs),
        **plan.needs("lexicon", "model", "eval_features"),
    output:
        **plan.makes("speakers", "enrollment"),
    log:
        plan.log("speakers"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "enrollment.enroll",
            evaluation=view.evaluation,
            adaptation=view.adaptation,
            beam=view.align_beam,
            search=view.decoding,
            shard=view.speaker_shard,
        ),
    shell:
        "{params.command}"
