rule sample_rate:
    """Choose 8 or 16 kHz from the background recordings."""
    input:
        plan.checked,
    output:
        rate=BACKGROUND + "/rate.json",
    log:
        BACKGROUND + "/logs/rate.log",
    benchmark:
        BACKGROUND + "/logs/rate.tsv"
    priority: 1
    resources:
        mem_mb=request(1000, recordings=2),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        audio=lambda w: plan.background(w).audio,
        code=plan.version("sample_rate"),
    script:
        "../scripts/sample_rate.py"


rule background_features:
    """Cepstra of one shard of the background, by compute-mfcc-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
    output:
        features=BACKGROUND + "/features/{front_end}/{background_shard}.ark",
        unusable=BACKGROUND + "/features/{front_end}/{background_shard}.json",
    log:
        BACKGROUND + "/logs/features/{front_end}/{background_shard}.log",
    benchmark:
        BACKGROUND + "/logs/features/{front_end}/{background_shard}.tsv"
    priority: 1
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("features"),
    script:
        "../scripts/features.py"


rule eval_features:
    """Cepstra of one shard of the enrollment and test recordings, by compute-mfcc-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
    output:
        features=WORK + "/features/{front_end}/{eval_shard}.ark",
        unusable=WORK + "/features/{front_end}/{eval_shard}.json",
    log:
        DATASET + "/logs/features/{front_end}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/features/{front_end}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).shards[int(w.eval_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("features"),
    script:
        "../scripts/features.py"


rule degraded_features:
    """The background through random rooms, noises and microphones, by compute-mfcc-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        features=files(BACKGROUND + "/features/{front_end}/{background_shard}.ark"),
    output:
        degraded=BACKGROUND + "/degraded/{front_end}/{background_shard}.ark",
    log:
        BACKGROUND + "/logs/degraded/{front_end}/{background_shard}.log",
    benchmark:
        BACKGROUND + "/logs/degraded/{front_end}/{background_shard}.tsv"
    priority: 1
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("degraded_features"),
    script:
        "../scripts/degraded_features.py"
