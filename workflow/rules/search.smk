rule compile_loop:
    """The graph for free decoding."""
    input:
        **plan.needs("lexicon", "model"),
    output:
        **plan.makes("loop"),
    log:
        plan.log("loop"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("loop.make_loop", background=view.background, loop=view.loop),
    shell:
        "{params.command}"


rule compile_prompts:
    """One graph for each distinct prompt of a list."""
    input:
        **plan.needs("lexicon", "model", "trials"),
    output:
        **plan.makes("graphs"),
    log:
        plan.log("graphs"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("graphs.make_prompt_graphs"),
    shell:
        "{params.command}"


rule align:
    """The speaker-independent alignment of each (utterance, prompt), for all speaker models."""
    input:
        **plan.needs("model", "graphs", "trials", "eval_features", search="si"),
    output:
        **plan.makes("alignments"),
    log:
        plan.log("alignments"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("alignment.align_prompts", beam=view.align_beam),
    shell:
        "{params.command}"


rule align_speakers:
    """The speaker-dependent alignment of each trial."""
    input:
        **plan.needs(
            "model", "speakers", "graphs", "trials", "eval_features", search="sd-{adaptation}"
        ),
    output:
        **plan.makes("sd_paths"),
    log:
        plan.log("sd_paths"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("sd_alignment.align_trials", beam=view.align_beam),
    shell:
        "{params.command}"


rule decode:
    """The best path of each recording through the loop."""
    input:
        **plan.needs("model", "loop", "eval_features"),
    output:
        **plan.makes("decodings"),
    log:
        plan.log("decodings"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("decoding.decode_recordings", search=view.decoding),
    shell:
        "{params.command}"
