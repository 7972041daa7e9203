rule compile_loop:
    """The HMM paper's loop, in which a unit costs nothing, by compile-train-graphs-fsts."""
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
    output:
        loop="_shared/backgrounds/{background}/loops/{model}.fst",
    log:
        "_shared/backgrounds/{background}/logs/loops/{model}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/loops/{model}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        loop=loop_settings,
        code=plan.version("compile_loop"),
    script:
        "../scripts/compile_loop.py"


rule compile_prompts:
    """One graph for each distinct prompt of a list, by compile-train-graphs-fsts.

    Each search has its own graphs, as making a deleted file again reruns all of its readers.
    """
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
        trials=files("{dataset}/work/trials/{list}"),
    output:
        graphs=temp("{dataset}/work/graphs/{list}/{model}/{search}.fsts"),
    log:
        "{dataset}/logs/graphs/{list}/{model}/{search}.log",
    benchmark:
        "{dataset}/logs/graphs/{list}/{model}/{search}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        code=plan.version("compile_prompts"),
    script:
        "../scripts/compile_prompts.py"


rule align:
    """Forced alignment of each (utterance, prompt), by align-compiled-mapped."""
    input:
        model=files("_shared/backgrounds/{background}/models/{model}"),
        graphs=files("{dataset}/work/graphs/{list}/{model}/si.fsts"),
        trials=files("{dataset}/work/trials/{list}"),
        eval_features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        alignments="{dataset}/work/alignments/{list}/{model}/{trial_shard}.ark.gz",
    log:
        "{dataset}/logs/alignments/{list}/{model}/{trial_shard}.log",
    benchmark:
        "{dataset}/logs/alignments/{list}/{model}/{trial_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10, trials=60),
    params:
        beam=config["search"]["align_beam"],
        code=plan.version("align"),
    script:
        "../scripts/align.py"


rule align_speakers:
    """Forced alignment of each trial with its speaker's model, by align-compiled-mapped."""
    input:
        model=files("_shared/backgrounds/{background}/models/{model}"),
        speakers=files("{dataset}/work/speakers/{model}/{adaptation}/{speaker_shard}.npy"),
        graphs=files("{dataset}/work/graphs/{list}/{model}/sd-{adaptation}.fsts"),
        trials=files("{dataset}/work/trials/{list}"),
        eval_features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        paths="{dataset}/work/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.npy",
    log:
        "{dataset}/logs/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.log",
    benchmark:
        "{dataset}/logs/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10, trials=150),
    params:
        beam=config["search"]["align_beam"],
        code=plan.version("align_speakers"),
    script:
        "../scripts/align_speakers.py"


rule decode:
    """The best path of each recording through the loop, by decode-faster-mapped."""
    input:
        model=files("_shared/backgrounds/{background}/models/{model}"),
        loop=files("_shared/backgrounds/{background}/loops/{model}.fst"),
        features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        decodings="{dataset}/work/decodings/{model}/{eval_shard}.ark.gz",
    log:
        "{dataset}/logs/decodings/{model}/{eval_shard}.log",
    benchmark:
        "{dataset}/logs/decodings/{model}/{eval_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10, input_mb=0.04),
    params:
        decoding=DECODING,
        code=plan.version("decode"),
    script:
        "../scripts/decode.py"
