def annotated(pattern):
    """For each HMM that a dataset's systems name. Only a list with prompts has alignments."""

    def find(w):
        systems = [config["systems"][name] for name in plan.used_systems(w["dataset"])]
        lists = plan.dataset(w).lists
        names = [name for name in lists if lists[name].has_prompts] if "{list}" in pattern else [""]
        models = dict.fromkeys(system["model"] for system in systems if "model" in system)
        return [pattern.format(**w, list=name, model=model) for name in names for model in models]

    return find


rule export_alignments:
    """A list's forced alignments as CTM and TextGrid."""
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
        trials=files(WORK + "/trials/{list}"),
        eval_features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
        alignments=files(WORK + "/alignments/{list}/{model}/{trial_shard}.ark.gz"),
    output:
        made=DATASET + "/alignments/{list}/{model}/.made",
    log:
        DATASET + "/logs/exported-alignments/{list}/{model}.log",
    benchmark:
        DATASET + "/logs/exported-alignments/{list}/{model}.tsv"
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
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
        decodings=files(WORK + "/decodings/{model}/{eval_shard}.ark.gz"),
    output:
        made=DATASET + "/decodings/{model}/.made",
    log:
        DATASET + "/logs/exported-decodings/{model}.log",
    benchmark:
        DATASET + "/logs/exported-decodings/{model}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshots=lambda w: [
            f"{owner}/snapshot.pickle".format(**plan.implied(w)) for owner in (BACKGROUND, WORK)
        ],
        numbering=lambda w: plan.dataset(w).numbering,
        loop=loop_settings,
        code=plan.version("export_decodings"),
    script:
        "../scripts/export_decodings.py"
