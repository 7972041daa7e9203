EMBEDDING_MODEL = product("_shared/embeddings/{embedding}.onnx")
SPEAKER_MODEL = background_product("speaker/{front_end}/{embedding}")
EMBEDDINGS = product("{dataset}/work/embeddings/{front_end}/{embedding}/{eval_shard}.ark")
SPEAKER_EMBEDDINGS = product(
    "{dataset}/work/speaker-embeddings/{front_end}/{embedding}/{eval_shard}.ark"
)
VOICEPRINTS = product("{dataset}/work/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark")
NARROWED = VOICEPRINTS.beside(".narrowed.ark")
PEOPLE = product("{dataset}/work/people/{front_end}.json")

EXTRACTOR = {"model": SPEAKER_MODEL, "embedding": if_embedded(EMBEDDING_MODEL)}


rule fetch_embedding_model:
    """Copy or download a pretrained speaker embedding, and try it out."""
    input:
        EMBEDDING_MODEL.reads(),
    output:
        model=EMBEDDING_MODEL.path,
    log:
        EMBEDDING_MODEL.log,
    params:
        **EMBEDDING_MODEL.step("embeddings.fetch_model", key=lambda w: w["embedding"]),
        name=lambda w, output: plan.embedding_model(w),
    script:
        STEP


rule train_speaker_model:
    """The speaker model of each band, in NumPy. With compute-*-feats and gmm-global-*."""
    input:
        SPEAKER_MODEL.reads(
            features=BACKGROUND_FEATURES,
            degraded=unless_embedded(DEGRADED_FEATURES),
            embedding=if_embedded(EMBEDDING_MODEL),
        ),
    output:
        model=directory(SPEAKER_MODEL.path),
    log:
        SPEAKER_MODEL.log,
    priority: 1
    threads: training_threads(2)
    resources:
        mem_mb=request(3000),
        runtime=request(15),
    params:
        **SPEAKER_MODEL.step(
            "speaker_training.train",
            *("speaker", "learning", "nnet", "steps.embeddings"),
            front_end=front_end,
            window=embedding_window,
            speakers=of_background("speakers"),
            most_speakers=settings["speaker_model"]["most_speakers"],
            most_recordings=settings["speaker_model"]["most_recordings"],
        ),
    script:
        STEP


rule embed_recordings:
    """Pretrained embeddings of one shard of the recordings, from compute-fbank-feats."""
    input:
        EMBEDDINGS.reads(embedding=EMBEDDING_MODEL, features=EVAL_FEATURES),
    output:
        embeddings=EMBEDDINGS.path,
    log:
        EMBEDDINGS.log,
    params:
        **EMBEDDINGS.step("embeddings.embed", "speaker", **EXTRACTION, window=embedding_window),
    script:
        STEP


rule extract_embeddings:
    """The speaker model's embeddings of one shard, each in its own band, with compute-*-feats."""
    input:
        SPEAKER_EMBEDDINGS.reads(
            **EXTRACTOR, features=EVAL_FEATURES, embeddings=if_embedded(EMBEDDINGS)
        ),
    output:
        embeddings=SPEAKER_EMBEDDINGS.path,
    log:
        SPEAKER_EMBEDDINGS.log,
    params:
        **SPEAKER_EMBEDDINGS.step("voiceprints.extract"),
    script:
        STEP


rule enroll_voices:
    """The voiceprints of one shard of the speakers. Their copies go through compute-*-feats."""
    input:
        VOICEPRINTS.reads(**EXTRACTOR, embeddings=SPEAKER_EMBEDDINGS),
    output:
        voiceprints=VOICEPRINTS.path,
        narrowed=NARROWED.path,
    log:
        VOICEPRINTS.log,
    params:
        **VOICEPRINTS.step("voiceprints.enroll", speakers=speaker_shard, all=of_dataset("enrolled")),
    script:
        STEP


rule list_people:
    """Which recordings are a model's, for `cosine`, and which are one person's, for `login`."""
    input:
        PEOPLE.reads(features=EVAL_FEATURES),
    output:
        people=PEOPLE.path,
    log:
        PEOPLE.log,
    params:
        **PEOPLE.step(
            "voiceprints.list_people", ids=of_dataset("numbering"), who=of_dataset("speakers")
        ),
    script:
        STEP
