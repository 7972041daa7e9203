rule compile_loop:
    """The HMM paper's loop, in which a unit costs nothing, by compile-train-graphs-fsts."""
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
    output:
        loop=BACKGROUND + "/loops/{model}.fst",
    log:
        BACKGROUND + "/logs/loops/{model}.log",
    benchmark:
        BACKGROUND + "/logs/loops/{model}.tsv"
    priority: 1
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        loop=loop_settings,
        code=plan.version("compile_loop"),
    script:
        "../scripts/compile_loop.py"


rule compile_prompts:
    """One graph for each distinct prompt of a list, by compile-train-graphs-fsts.

    Each search has its own graphs, as making a deleted file again reruns all of its readers.
    """
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
        trials=files(WORK + "/trials/{list}"),
    output:
        graphs=temp(WORK + "/graphs/{list}/{model}/{search}.fsts"),
    log:
        DATASET + "/logs/graphs/{list}/{model}/{search}.log",
    benchmark:
        DATASET + "/logs/graphs/{list}/{model}/{search}.tsv"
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
        model=files(BACKGROUND + "/models/{model}"),
        graphs=files(WORK + "/graphs/{list}/{model}/si.fsts"),
        trials=files(WORK + "/trials/{list}"),
        eval_features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
    output:
        alignments=WORK + "/alignments/{list}/{model}/{trial_shard}.ark.gz",
    log:
        DATASET + "/logs/alignments/{list}/{model}/{trial_shard}.log",
    benchmark:
        DATASET + "/logs/alignments/{list}/{model}/{trial_shard}.tsv"
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10),
    params:
        beam=config["search"]["align_beam"],
        code=plan.version("align"),
    script:
        "../scripts/align.py"


rule align_speakers:
    """Forced alignment of each trial with its speaker's model, by align-compiled-mapped."""
    input:
        model=files(BACKGROUND + "/models/{model}"),
        speakers=files(WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.npy"),
        graphs=files(WORK + "/graphs/{list}/{model}/sd-{adaptation}.fsts"),
        trials=files(WORK + "/trials/{list}"),
        eval_features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
    output:
        paths=WORK + "/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.npy",
    log:
        DATASET + "/logs/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.log",
    benchmark:
        DATASET + "/logs/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.tsv"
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
        model=files(BACKGROUND + "/models/{model}"),
        loop=files(BACKGROUND + "/loops/{model}.fst"),
        features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
    output:
        decodings=WORK + "/decodings/{model}/{eval_shard}.ark.gz",
    log:
        DATASET + "/logs/decodings/{model}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/decodings/{model}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10, input_mb=0.04),
    params:
        decoding=DECODING,
        code=plan.version("decode"),
    script:
        "../scripts/decode.py"
