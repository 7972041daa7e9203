KALDI_MODELS = [name for name, model in config["models"].items() if "kaldi" in model]


ruleorder: import_hmm > train_hmm


rule train_hmm:
    """Viterbi training of a background model, with tree tying for triphones.

    Monophones: gmm-init-mono, align-compiled-mapped, gmm-acc-stats-ali, gmm-sum-accs, gmm-est.
    The tree: acc-tree-stats, cluster-phones, compile-questions, build-tree, gmm-init-model,
    convert-ali. MLLT: gmm-acc-mllt, est-mllt, gmm-transform-means.
    """
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        features=files(
            "_shared/backgrounds/{background}/features/{front_end}/{background_shard}.ark"
        ),
        base=mllt_base("model", "_shared/backgrounds/{background}/models/{model}"),
    output:
        model=directory("_shared/backgrounds/{background}/models/{model}"),
    log:
        "_shared/backgrounds/{background}/logs/models/{model}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/models/{model}.tsv"
    priority: 1
    conda:
        environment
    threads: training_threads(8)
    resources:
        mem_mb=request(1000, input_mb=0.5),
        runtime=training_minutes,
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        transcripts=lambda w: plan.background(w).transcripts,
        model=lambda w: without(config["models"][w.model], "loop"),
        code=plan.version("train_hmm"),
    script:
        "../scripts/train_hmm.py"


rule import_hmm:
    """A model of Kaldi's recipes in place of a trained one, by gmm-copy and copy-matrix."""
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
    output:
        model=directory("_shared/backgrounds/{background}/models/{model}"),
    log:
        "_shared/backgrounds/{background}/logs/models/{model}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/models/{model}.tsv"
    wildcard_constraints:
        model="|".join(map(re.escape, KALDI_MODELS)) or "(?!)",
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        folders=lambda w: config["models"][w.model]["kaldi"],
        digests=lambda w: config["models"][w.model]["digests"],
        code=plan.version("import_hmm"),
    script:
        "../scripts/import_hmm.py"


rule export_hmm:
    """A model with the tables and lexicon FSTs that Kaldi's programs need, by fstcompile."""
    input:
        rate=files("_shared/backgrounds/{background}/rate.json"),
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
    output:
        made="{dataset}/kaldi/{model}/.made",
    log:
        "{dataset}/logs/kaldi/{model}.log",
    benchmark:
        "{dataset}/logs/kaldi/{model}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        front_end=lambda w: config["front_ends"][config["models"][w.model]["front_end"]],
        code=plan.version("export_hmm"),
    script:
        "../scripts/export_hmm.py"


rule enroll:
    """Adapt the background model to one shard of the speakers.

    align-compiled-mapped or decode-faster-mapped labels the frames, and gmm-adapt-map adapts.
    MLLR takes its classes from gmm-make-regtree.
    """
    input:
        unpack(frame_labels),
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
        features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        speakers="{dataset}/work/speakers/{model}/{adaptation}/{speaker_shard}.npy",
        coverage="{dataset}/work/speakers/{model}/{adaptation}/{speaker_shard}.json",
    log:
        "{dataset}/logs/speakers/{model}/{adaptation}/{speaker_shard}.log",
    benchmark:
        "{dataset}/logs/speakers/{model}/{adaptation}/{speaker_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="{dataset}/work/snapshot.pickle",
        shard=lambda w: plan.dataset(w).speaker_shards[int(w.speaker_shard)],
        adaptation=lambda w: config["adaptations"][w.adaptation],
        beam=config["search"]["align_beam"],
        decoding=DECODING,
        code=plan.version("enroll"),
    script:
        "../scripts/enroll.py"
