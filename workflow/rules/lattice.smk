rule compile_lattice_loop:
    """The graph for free decoding into lattices, by compile-train-graphs-fsts.

    Each of N units has the probability 1 / N. Units that cost nothing cut speech into very many
    short ones, and a lattice of those can take Kaldi seconds to determinise.
    """
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
    output:
        loop="_shared/backgrounds/{background}/lattice-loops/{model}.fst",
        units="_shared/backgrounds/{background}/lattice-loops/{model}.json",
    log:
        "_shared/backgrounds/{background}/logs/lattice-loops/{model}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/lattice-loops/{model}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        loop=loop_settings,
        code=plan.version("compile_lattice_loop"),
    script:
        "../scripts/compile_lattice_loop.py"


rule generate_lattices:
    """Each recording's lattice and best path, by latgen-faster-mapped."""
    input:
        model=files("_shared/backgrounds/{background}/models/{model}"),
        loop=files("_shared/backgrounds/{background}/lattice-loops/{model}.fst"),
        features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        lattices="{dataset}/work/lattices/{model}/{eval_shard}.ark",
        best_paths="{dataset}/work/lattices/{model}/{eval_shard}.paths.ark.gz",
        best_units="{dataset}/work/lattices/{model}/{eval_shard}.units.ark.gz",
    log:
        "{dataset}/logs/lattices/{model}/{eval_shard}.log",
    benchmark:
        "{dataset}/logs/lattices/{model}/{eval_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10, input_mb=0.04),
    params:
        beam=config["search"]["decode_beam"],
        max_active=config["search"]["lattice_max_active"],
        lattice_beam=config["search"]["lattice_beam"],
        code=plan.version("generate_lattices"),
    script:
        "../scripts/generate_lattices.py"


rule train_gmm:
    """The background model of GMM-UBM, by gmm-global-init-from-feats.

    MLLT: gmm-gselect, gmm-acc-mllt-global, est-mllt, gmm-global-acc-stats, gmm-global-est.
    """
    input:
        features=files(
            "_shared/backgrounds/{background}/features/{front_end}/{background_shard}.ark"
        ),
        base=mllt_base("gmm", "_shared/backgrounds/{background}/gmms/{gmm}.npz"),
    output:
        gmm="_shared/backgrounds/{background}/gmms/{gmm}.npz",
        summary="_shared/backgrounds/{background}/gmms/{gmm}.json",
    log:
        "_shared/backgrounds/{background}/logs/gmms/{gmm}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/gmms/{gmm}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000, input_mb=2, most=2500),
        runtime=request(10, input_mb=0.05, most=60),
    params:
        gmm=lambda w: without(config["gmms"][w.gmm], "tau"),
        code=plan.version("train_gmm"),
    script:
        "../scripts/train_gmm.py"


rule enroll_gmm:
    """MAP adaptation of that model to one shard of the speakers."""
    input:
        gmm=files("_shared/backgrounds/{background}/gmms/{gmm}.npz"),
        features=files("{dataset}/work/features/{front_end}/{eval_shard}.ark"),
    output:
        speakers="{dataset}/work/gmm-speakers/{gmm}/{speaker_shard}.npy",
    log:
        "{dataset}/logs/gmm-speakers/{gmm}/{speaker_shard}.log",
    benchmark:
        "{dataset}/logs/gmm-speakers/{gmm}/{speaker_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="{dataset}/work/snapshot.pickle",
        shard=lambda w: plan.dataset(w).speaker_shards[int(w.speaker_shard)],
        tau=lambda w: config["gmms"][w.gmm]["tau"],
        code=plan.version("enroll_gmm"),
    script:
        "../scripts/enroll_gmm.py"
