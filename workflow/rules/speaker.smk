EMBEDDING_MODEL = product("_shared/embeddings/{embedding}.onnx")
NARROW_FEATURES = background_product("narrow/{front_end}/{background_shard}.ark")
BACKGROUND_EMBEDDINGS = background_product(
    "embeddings/{front_end}/{embedding}/{background_shard}.ark"
)
SPEAKER_MODEL = background_product("speaker/{front_end}/{embedding}")
EMBEDDINGS = product("{dataset}/work/embeddings/{front_end}/{embedding}/{eval_shard}.ark")
MEAN_EMBEDDINGS = product("{dataset}/work/mean-embeddings/{front_end}/{embedding}.npy")
SPEAKER_EMBEDDINGS = product(
    "{dataset}/work/speaker-embeddings/{front_end}/{embedding}/{eval_shard}.ark"
)
NARROWED = product("{dataset}/work/narrowed/{front_end}/{embedding}/{eval_shard}.ark")
VOICEPRINTS = product("{dataset}/work/voiceprints/{front_end}/{embedding}/{speaker_shard}.ark")
PEOPLE = product("{dataset}/work/people.npz")

WHOLE_BACKGROUND = {"features": every_shard(BACKGROUND_FEATURES)}
CHOSEN_SPEAKERS = {
    "speakers": of_background("speakers"),
    "rate": of_background("rate"),
    "limits": {key: settings["speaker_model"][key] for key in ("most_speakers", "most_recordings")},
}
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


rule narrow_features:
    """Cepstra of one shard of the background at 8 kHz and by telephone, from compute-mfcc-feats."""
    input:
        NARROW_FEATURES.reads(**WHOLE_BACKGROUND),
    output:
        narrow=NARROW_FEATURES.path,
    log:
        NARROW_FEATURES.log,
    priority: 1
    params:
        **NARROW_FEATURES.step(
            "speaker_training.narrow_features",
            *("speaker", "learning"),
            audio=audio_shard,
            **CHOSEN_SPEAKERS,
        ),
    script:
        STEP


rule embed_background:
    """Embeddings of one shard of the background and of its copies, from compute-fbank-feats."""
    input:
        BACKGROUND_EMBEDDINGS.reads(**WHOLE_BACKGROUND, model=EMBEDDING_MODEL),
    output:
        embeddings=BACKGROUND_EMBEDDINGS.path,
    log:
        BACKGROUND_EMBEDDINGS.log,
    priority: 1
    params:
        **BACKGROUND_EMBEDDINGS.step(
            "speaker_training.embed_background",
            *("speaker", "learning"),
            audio=audio_shard,
            window=embedding_window,
            **CHOSEN_SPEAKERS,
        ),
    script:
        STEP


rule train_speaker_model:
    """The speaker model of each band, in NumPy. Supervectors get UBMs from gmm-global-*."""
    input:
        SPEAKER_MODEL.reads(
            **WHOLE_BACKGROUND,
            degraded=unless_embedded(DEGRADED_FEATURES),
            narrow=unless_embedded(NARROW_FEATURES),
            embeddings=if_embedded(BACKGROUND_EMBEDDINGS),
        ),
    output:
        model=directory(SPEAKER_MODEL.path),
    log:
        SPEAKER_MODEL.log,
    priority: 1
    resources:
        mem_mb=request(3000),
        runtime=request(15),
    params:
        **SPEAKER_MODEL.step(
            "speaker_training.train",
            *("speaker", "learning"),
            front_end=front_end,
            window=embedding_window,
            **CHOSEN_SPEAKERS,
        ),
    script:
        STEP


rule embed_recordings:
    """Pretrained embeddings of one shard of the recordings, from compute-fbank-feats."""
    input:
        EMBEDDINGS.reads(model=EMBEDDING_MODEL, features=EVAL_FEATURES),
    output:
        embeddings=EMBEDDINGS.path,
    log:
        EMBEDDINGS.log,
    params:
        **EMBEDDINGS.step(
            "embeddings.embed",
            "speaker",
            audio=audio_shard,
            rate=of_background("rate"),
            window=embedding_window,
        ),
    script:
        STEP


rule average_embeddings:
    """Each model's mean embedding, for `cosine`."""
    input:
        MEAN_EMBEDDINGS.reads(embeddings=EMBEDDINGS),
    output:
        means=MEAN_EMBEDDINGS.path,
    log:
        MEAN_EMBEDDINGS.log,
    params:
        **MEAN_EMBEDDINGS.step("embeddings.average", enrollments=of_dataset("enrolled")),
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
        **SPEAKER_EMBEDDINGS.step("voiceprints.extract", audio=audio_shard),
    script:
        STEP


rule enroll_voices:
    """The voiceprints of one shard of the speakers. Their copies go through compute-*-feats."""
    input:
        VOICEPRINTS.reads(**EXTRACTOR, embeddings=SPEAKER_EMBEDDINGS),
    output:
        voiceprints=VOICEPRINTS.path,
    log:
        VOICEPRINTS.log,
    params:
        **VOICEPRINTS.step(
            "voiceprints.enroll", speakers=speaker_shard, shards=of_dataset("shards")
        ),
    script:
        STEP


rule narrow_tests:
    """Wideband recordings in the narrow band, where a model has no other, with compute-*-feats."""
    input:
        NARROWED.reads(**EXTRACTOR, embeddings=SPEAKER_EMBEDDINGS, voiceprints=VOICEPRINTS),
    output:
        narrowed=NARROWED.path,
    log:
        NARROWED.log,
    params:
        **NARROWED.step("voiceprints.narrow_tests", audio=audio_shard),
    script:
        STEP


rule list_people:
    """Which models and recordings are one person's. Only `login` reads this, for its cohorts."""
    input:
        PEOPLE.reads(),
    output:
        people=PEOPLE.path,
    log:
        PEOPLE.log,
    params:
        **PEOPLE.step(
            "voiceprints.list_people",
            "speaker.cohort",
            numbering=of_dataset("numbering"),
            speakers=of_dataset("speakers"),
        ),
    script:
        STEP
