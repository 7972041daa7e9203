rule sample_rate:
    """Choose 8 or 16 kHz from the background recordings."""
    input:
        plan.checked,
    output:
        rate="_shared/backgrounds/{background}/rate.json",
    log:
        "_shared/backgrounds/{background}/logs/rate.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/rate.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000, recordings=2),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        audio=lambda w: plan.background(w).audio,
        code=plan.version("sample_rate"),
    script:
        "../scripts/sample_rate.py"


rule background_features:
    """Cepstra of one shard of the background, by compute-mfcc-feats."""
    input:
        rate=files("_shared/backgrounds/{background}/rate.json"),
    output:
        features="_shared/backgrounds/{background}/features/{front_end}/{background_shard}.ark",
        unusable="_shared/backgrounds/{background}/features/{front_end}/{background_shard}.json",
    log:
        "_shared/backgrounds/{background}/logs/features/{front_end}/{background_shard}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/features/{front_end}/{background_shard}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("features"),
    script:
        "../scripts/features.py"


rule eval_features:
    """Cepstra of one shard of the enrollment and test recordings, by compute-mfcc-feats."""
    input:
        rate=files("_shared/backgrounds/{background}/rate.json"),
    output:
        features="{dataset}/work/features/{front_end}/{eval_shard}.ark",
        unusable="{dataset}/work/features/{front_end}/{eval_shard}.json",
    log:
        "{dataset}/logs/features/{front_end}/{eval_shard}.log",
    benchmark:
        "{dataset}/logs/features/{front_end}/{eval_shard}.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="{dataset}/work/snapshot.pickle",
        shard=lambda w: plan.dataset(w).shards[int(w.eval_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("features"),
    script:
        "../scripts/features.py"


rule degraded_features:
    """The background through random rooms, noises and microphones, by compute-mfcc-feats."""
    input:
        rate=files("_shared/backgrounds/{background}/rate.json"),
        features=files(
            "_shared/backgrounds/{background}/features/{front_end}/{background_shard}.ark"
        ),
    output:
        degraded="_shared/backgrounds/{background}/degraded/{front_end}/{background_shard}.ark",
    log:
        "_shared/backgrounds/{background}/logs/degraded/{front_end}/{background_shard}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/degraded/{front_end}/{background_shard}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("degraded_features"),
    script:
        "../scripts/degraded_features.py"
