rule fetch_embedding_model:
    """Copy or download a pretrained speaker embedding, and try it out."""
    input:
        RECORDS,
    output:
        model=SHARED + "/embeddings/{embedding}.onnx",
    log:
        SHARED + "/logs/embeddings/{embedding}.log",
    benchmark:
        SHARED + "/logs/embeddings/{embedding}.tsv"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        code=plan.version("fetch_embedding_model"),
    script:
        "../scripts/fetch_embedding_model.py"


rule embed_background:
    """Embeddings of one shard of the voice model's training speech, from compute-fbank-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        model=SHARED + "/embeddings/{embedding}.onnx",
        features=files(BACKGROUND + "/features/{front_end}/{every_background_shard}.ark"),
    output:
        embeddings=BACKGROUND + "/embeddings/{front_end}/{embedding}/{background_shard}.ark",
    log:
        BACKGROUND + "/logs/embeddings/{front_end}/{embedding}/{background_shard}.log",
    benchmark:
        BACKGROUND + "/logs/embeddings/{front_end}/{embedding}/{background_shard}.tsv"
    priority: 1
    resources:
        mem_mb=request(1500, recordings=200, trials=500),
        runtime=request(10, recordings=8, trials=30),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        speakers=lambda w: plan.background(w).speakers,
        code=plan.version("embed_background"),
    script:
        "../scripts/embed_background.py"


rule embed_eval:
    """Embeddings of one shard of the enrollment and test recordings, from compute-fbank-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        model=SHARED + "/embeddings/{embedding}.onnx",
    output:
        embeddings=WORK + "/embeddings/{embedding}/{eval_shard}.ark",
    log:
        DATASET + "/logs/embeddings/{embedding}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/embeddings/{embedding}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1500, recordings=200, trials=500),
        runtime=request(10, recordings=8, trials=30),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).shards[int(w.eval_shard)],
        code=plan.version("embed_eval"),
    script:
        "../scripts/embed_eval.py"


rule train_voice:
    """The voice model, calibrated by cross-validation over the background speakers."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        features=files(BACKGROUND + "/features/{front_end}/{background_shard}.ark"),
        degraded=files(BACKGROUND + "/degraded/{front_end}/{background_shard}.ark"),
        embeddings=if_embedded(
            BACKGROUND + "/embeddings/{front_end}/{embedding}/{background_shard}.ark"
        ),
    output:
        model=directory(BACKGROUND + "/voice/{front_end}/{embedding}"),
    log:
        BACKGROUND + "/logs/voice/{front_end}/{embedding}.log",
    benchmark:
        BACKGROUND + "/logs/voice/{front_end}/{embedding}.tsv"
    priority: 1
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        speakers=lambda w: plan.background(w).speakers,
        front_end=lambda w: config["front_ends"][w.front_end],
        code=plan.version("train_voice"),
    script:
        "../scripts/train_voice.py"


rule represent:
    """The voice model's vectors for one shard of the enrollment and test recordings."""
    input:
        model=files(BACKGROUND + "/voice/{front_end}/{embedding}"),
        features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
        embeddings=if_embedded(WORK + "/embeddings/{embedding}/{eval_shard}.ark"),
    output:
        representations=WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark",
    log:
        DATASET + "/logs/representations/{front_end}/{embedding}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/representations/{front_end}/{embedding}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1500, recordings=200, trials=500),
        runtime=request(10, recordings=8, trials=30),
    params:
        code=plan.version("represent"),
    script:
        "../scripts/represent.py"


rule enroll_voices:
    """The voiceprints of one shard of the speakers. They need no transcript."""
    input:
        model=files(BACKGROUND + "/voice/{front_end}/{embedding}"),
        representations=files(WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark"),
    output:
        voiceprints=WORK + "/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark",
    log:
        DATASET + "/logs/voiceprints/{front_end}/{embedding}/{speaker_shard}.log",
    benchmark:
        DATASET + "/logs/voiceprints/{front_end}/{embedding}/{speaker_shard}.tsv"
    resources:
        mem_mb=request(1500, recordings=200, trials=500),
        runtime=request(10, recordings=8, trials=30),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).speaker_shards[int(w.speaker_shard)],
        code=plan.version("enroll_voices"),
    script:
        "../scripts/enroll_voices.py"
