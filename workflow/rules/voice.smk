from promptsv.speaker.embedding_files import window_of

SPEAKER_LIMITS = {key: config["speaker_model"][key] for key in ("most_speakers", "most_recordings")}


def embedding_window(wildcards):
    window = config["speaker_model"]["embedding_window"]
    name = config["embedding_models"].get(wildcards.embedding, "")
    return window_of(name) if window == "auto" else window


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
        mem_mb=request(1000),
        runtime=request(10),
    params:
        code=plan.version("fetch_embedding_model"),
    script:
        "../scripts/fetch_embedding_model.py"


rule narrow_features:
    """Cepstra of one shard of the background at 8 kHz and by telephone, from compute-mfcc-feats."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        features=files(BACKGROUND + "/features/{front_end}/{every_background_shard}.ark"),
    output:
        narrow=BACKGROUND + "/narrow/{front_end}/{background_shard}.ark",
    log:
        BACKGROUND + "/logs/narrow/{front_end}/{background_shard}.log",
    benchmark:
        BACKGROUND + "/logs/narrow/{front_end}/{background_shard}.tsv"
    priority: 1
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        speakers=lambda w: plan.background(w).speakers,
        limits=SPEAKER_LIMITS,
        code=plan.version("narrow_features"),
    script:
        "../scripts/narrow_features.py"


rule embed_background:
    """Embeddings of one shard of the speech that calibrates the speaker model, from compute-fbank-feats."""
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
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        shard=lambda w: plan.background(w).shards[int(w.background_shard)],
        speakers=lambda w: plan.background(w).speakers,
        limits=SPEAKER_LIMITS,
        window=embedding_window,
        code=plan.version("embed_background"),
    script:
        "../scripts/embed_background.py"


rule train_voice:
    """The speaker model of each band, in NumPy, with UBMs from gmm-global-*."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        features=files(BACKGROUND + "/features/{front_end}/{background_shard}.ark"),
        degraded=files(BACKGROUND + "/degraded/{front_end}/{background_shard}.ark"),
        narrow=files(BACKGROUND + "/narrow/{front_end}/{background_shard}.ark"),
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
        mem_mb=request(4000),
        runtime=request(15),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        speakers=lambda w: plan.background(w).speakers,
        front_end=lambda w: config["front_ends"][w.front_end],
        limits=SPEAKER_LIMITS,
        window=embedding_window,
        supervectors=config["speaker_model"]["supervectors"],
        code=plan.version("train_voice"),
    script:
        "../scripts/train_voice.py"


rule represent:
    """Vectors of one shard of the recordings, each in its own band, with compute-*-feats."""
    input:
        model=files(BACKGROUND + "/voice/{front_end}/{embedding}"),
        features=files(WORK + "/features/{front_end}/{eval_shard}.ark"),
        embedding=if_embedded(SHARED + "/embeddings/{embedding}.onnx"),
    output:
        representations=WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark",
    log:
        DATASET + "/logs/representations/{front_end}/{embedding}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/representations/{front_end}/{embedding}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).shards[int(w.eval_shard)],
        code=plan.version("represent"),
    script:
        "../scripts/represent.py"


rule enroll_voices:
    """The voiceprints of one shard of the speakers. Their copies go through compute-*-feats."""
    input:
        model=files(BACKGROUND + "/voice/{front_end}/{embedding}"),
        embedding=if_embedded(SHARED + "/embeddings/{embedding}.onnx"),
        representations=files(WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark"),
    output:
        voiceprints=WORK + "/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark",
    log:
        DATASET + "/logs/voiceprints/{front_end}/{embedding}/{speaker_shard}.log",
    benchmark:
        DATASET + "/logs/voiceprints/{front_end}/{embedding}/{speaker_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        shard=lambda w: plan.dataset(w).speaker_shards[int(w.speaker_shard)],
        code=plan.version("enroll_voices"),
    script:
        "../scripts/enroll_voices.py"


rule narrow_tests:
    """Wideband recordings in the narrow band, where a model has no other, with compute-*-feats."""
    input:
        model=files(BACKGROUND + "/voice/{front_end}/{embedding}"),
        representations=files(WORK + "/representations/{front_end}/{embedding}/{eval_shard}.ark"),
        voiceprints=files(WORK + "/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark"),
        embedding=if_embedded(SHARED + "/embeddings/{embedding}.onnx"),
    output:
        narrowed=WORK + "/narrowed/{front_end}/{embedding}/{eval_shard}.ark",
    log:
        DATASET + "/logs/narrowed/{front_end}/{embedding}/{eval_shard}.log",
    benchmark:
        DATASET + "/logs/narrowed/{front_end}/{embedding}/{eval_shard}.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        code=plan.version("narrow_tests"),
    script:
        "../scripts/narrow_tests.py"


rule list_people:
    """Which models and recordings are one person's. Only `login` reads this, to choose peers."""
    input:
        plan.checked,
    output:
        people=WORK + "/people.npz",
    log:
        DATASET + "/logs/people.log",
    benchmark:
        DATASET + "/logs/people.tsv"
    resources:
        mem_mb=request(500, recordings=2),
        runtime=5,
    params:
        snapshot=WORK + "/snapshot.pickle",
        numbering=lambda w: plan.dataset(w).numbering,
        speakers=lambda w: plan.dataset(w).speakers,
        enrollments=lambda w: plan.dataset(w).enrollments,
        code=plan.version("list_people"),
    script:
        "../scripts/list_people.py"
