rule train_text:
    """The frame classifier of the text system, calibrated on held-out background speakers."""
    input:
        **plan.needs("lexicon", "model", "background_features", "degraded_features"),
    output:
        **plan.makes("text_model"),
    log:
        plan.log("text_model"),
    conda:
        ENVIRONMENT
    threads: resources.training_threads(most=2)
    params:
        **plan.step(
            "text.train_text",
            background=view.background,
            speakers=view.background_speakers,
            front_end=view.front_end,
        ),
    shell:
        "{params.command}"
