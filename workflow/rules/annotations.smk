rule export_alignments:
    """A list's forced alignments as CTM and TextGrid."""
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
        trials=files("{dataset}/work/trials/{list}"),
        eval_features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
        alignments=files("{dataset}/work/alignments/{list}/{model}/{trial_shard}.ark.gz"),
    output:
        made="{dataset}/alignments/{list}/{model}/.made",
    log:
        "{dataset}/logs/exported-alignments/{list}/{model}.log",
    benchmark:
        "{dataset}/logs/exported-alignments/{list}/{model}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        code=plan.version("export_alignments"),
    script:
        "../scripts/export_alignments.py"


rule export_decodings:
    """Each recording's best path through the loop, as CTM and TextGrid."""
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
        decodings=files("{dataset}/work/decodings/{model}/{eval_shard}.ark.gz"),
    output:
        made="{dataset}/decodings/{model}/.made",
    log:
        "{dataset}/logs/exported-decodings/{model}.log",
    benchmark:
        "{dataset}/logs/exported-decodings/{model}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshots=lambda w: filled(
            w, "_shared/backgrounds/{background}/snapshot.pickle", "{dataset}/work/snapshot.pickle"
        ),
        numbering=lambda w: plan.dataset(w).numbering,
        loop=loop_settings,
        code=plan.version("export_decodings"),
    script:
        "../scripts/export_decodings.py"
