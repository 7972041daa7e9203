import re

KALDI_MODELS = [name for name, model in config["models"].items() if "kaldi" in model]


ruleorder: import_hmm > train_hmm


def kaldi_folders(wildcards):
    """Of the HMMs that a dataset's systems use and that are trained here."""
    systems = (config["systems"][name] for name in plan.used_systems(wildcards["dataset"]))
    models = {system.get(key) for system in systems for key in ("model", "decoder")}
    return [
        path
        for name in sorted(models - {None, *KALDI_MODELS})
        for path in plan.paths(DATASET + "/kaldi/{model}/.made", wildcards, model=name)
    ]


def frame_labels(wildcards):
    """Unsupervised enrollment shares its decodings with the lattices."""
    if config["adaptations"][wildcards.adaptation]["supervised"]:
        return {"loop": plan.paths(BACKGROUND + "/loops/{model}.fst", wildcards)}
    return {
        "loop_units": plan.paths(BACKGROUND + "/lattice-loops/{model}.json", wildcards),
        "best_paths": plan.paths(WORK + "/lattices/{model}/{eval_shard}.paths.ark.gz", wildcards),
        "best_units": plan.paths(WORK + "/lattices/{model}/{eval_shard}.units.ark.gz", wildcards),
    }


def training_minutes(wildcards, input, attempt):
    """Models that grow with the background take longer for each hour of it."""
    grows = config["models"][wildcards.model]["state_gaussians"]
    return request(10, input_mb=0.04 if grows else 0.006)(wildcards, input, attempt)


rule train_hmm:
    """Viterbi training of a background model, with tree tying for triphones.

    Monophones: gmm-init-mono, align-compiled-mapped, gmm-acc-stats-ali, gmm-sum-accs, gmm-est.
    The tree: acc-tree-stats, cluster-phones, compile-questions, build-tree, gmm-init-model,
    convert-ali. MLLT: gmm-acc-mllt, est-mllt, gmm-transform-means.
    """
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
        features=files(BACKGROUND + "/features/{front_end}/{background_shard}.ark"),
        base=mllt_base("model", BACKGROUND + "/models/{model}"),
    output:
        model=directory(BACKGROUND + "/models/{model}"),
    log:
        BACKGROUND + "/logs/models/{model}.log",
    benchmark:
        BACKGROUND + "/logs/models/{model}.tsv"
    priority: 1
    threads: training_threads(8)
    resources:
        mem_mb=request(1000, input_mb=0.5),
        runtime=training_minutes,
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        transcripts=lambda w: plan.background(w).transcripts,
        model=lambda w: without(config["models"][w.model], "loop"),
        code=plan.version("train_hmm"),
    script:
        "../scripts/train_hmm.py"


rule import_hmm:
    """A model of Kaldi's recipes in place of a trained one, by gmm-copy and copy-matrix."""
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
    output:
        model=directory(BACKGROUND + "/models/{model}"),
    log:
        BACKGROUND + "/logs/models/{model}.log",
    benchmark:
        BACKGROUND + "/logs/models/{model}.tsv"
    wildcard_constraints:
        model="|".join(map(re.escape, KALDI_MODELS)) or "(?!)",
    priority: 1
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
        rate=files(BACKGROUND + "/rate.json"),
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
    output:
        made=DATASET + "/kaldi/{model}/.made",
    log:
        DATASET + "/logs/kaldi/{model}.log",
    benchmark:
        DATASET + "/logs/kaldi/{model}.tsv"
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
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
        features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
    output:
        speakers=WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.npy",
        coverage=WORK + "/speakers/{model}/{adaptation}/{speaker_shard}.json",
    log:
        DATASET + "/logs/speakers/{model}/{adaptation}/{speaker_shard}.log",
    benchmark:
        DATASET + "/logs/speakers/{model}/{adaptation}/{speaker_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).speaker_shards[int(w.speaker_shard)],
        adaptation=lambda w: config["adaptations"][w.adaptation],
        beam=config["search"]["align_beam"],
        decoding=DECODING,
        code=plan.version("enroll"),
    script:
        "../scripts/enroll.py"
