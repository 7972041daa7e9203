BACKGROUND_FEATURES = background_product("features/{front_end}/{background_shard}.ark")
DEGRADED_FEATURES = background_product("degraded/{front_end}/{background_shard}.ark")
EVAL_FEATURES = product("{dataset}/work/features/{front_end}/{eval_shard}.ark")
EVAL_UNUSABLE = EVAL_FEATURES.beside(".json")
EXTRACTION = {"audio": audio_shard, "front_end": front_end}


rule background_features:
    """Cepstra of one shard of the background, by compute-mfcc-feats."""
    input:
        BACKGROUND_FEATURES.reads(),
    output:
        features=BACKGROUND_FEATURES.path,
        unusable=BACKGROUND_FEATURES.beside(".json").path,
    log:
        BACKGROUND_FEATURES.log,
    priority: 1
    params:
        **BACKGROUND_FEATURES.step("features.features", "audio", "kaldi_local", **EXTRACTION),
    script:
        STEP


rule eval_features:
    """Cepstra of one shard of the enrollment and test recordings, by compute-mfcc-feats."""
    input:
        EVAL_FEATURES.reads(),
    output:
        features=EVAL_FEATURES.path,
        unusable=EVAL_UNUSABLE.path,
    log:
        EVAL_FEATURES.log,
    params:
        **EVAL_FEATURES.step("features.features", "audio", "kaldi_local", **EXTRACTION),
    script:
        STEP


rule degraded_features:
    """The background through random rooms, noises and microphones, by compute-mfcc-feats."""
    input:
        DEGRADED_FEATURES.reads(features=BACKGROUND_FEATURES),
    output:
        degraded=DEGRADED_FEATURES.path,
    log:
        DEGRADED_FEATURES.log,
    priority: 1
    params:
        **DEGRADED_FEATURES.step("degraded.features", "learning", **EXTRACTION, copies=copies),
    script:
        STEP
