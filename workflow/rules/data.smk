checkpoint import_corpus:
    """Turn a corpus into a dataset folder. Later jobs are planned from what it holds."""
    output:
        **plan.makes("corpus"),
    log:
        plan.log("corpus"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("importing.import_dataset", source=view.corpus, code=view.importer_module),
    shell:
        "{params.command}"


checkpoint check:
    """List every problem of a dataset before any of its jobs is planned."""
    input:
        plan.imports,
    output:
        **plan.makes("check"),
    log:
        plan.log("check"),
    conda:
        ENVIRONMENT
    threads: 2
    params:
        **plan.step(
            "check.check",
            dataset=view.whole_dataset,
            background=view.background,
            lexicon=view.lexicon_source,
        ),
    shell:
        "{params.command}"


rule lexicon:
    """Choose the units, the phones and the pronunciations."""
    input:
        **plan.needs("checked"),
    output:
        **plan.makes("lexicon"),
    log:
        plan.log("lexicon"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "lexicon.make_lexicon",
            background=view.background,
            lexicon=view.lexicon_source,
            transcripts=view.background_transcripts,
        ),
    shell:
        "{params.command}"


rule prepare_trials:
    """Number a list's trials and cut them into shards that hold no labels."""
    input:
        **plan.needs("checked"),
    output:
        **plan.makes("trials"),
    log:
        plan.log("trials"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("trials.prepare_trials", evaluation=view.evaluation, trials=view.trial_list),
    shell:
        "{params.command}"
