rule degraded_features:
    """Cepstra of one shard of the background, through random rooms, noises and microphones."""
    input:
        **plan.needs("rate", "background_features"),
    output:
        **plan.makes("degraded_features"),
    log:
        plan.log("degraded_features"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "degraded.degraded_features", background=view.background, front_end=view.front_end
        ),
    shell:
        "{params.command}"


rule fetch_embedding_model:
    """Copy or download the pretrained speaker embedding, and try it out."""
    output:
        **plan.makes("embedding_model"),
    log:
        plan.log("embedding_model"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("embedding.fetch_model", model=view.embedding_model),
    shell:
        "{params.command}"


rule embed_background:
    """Embeddings of one shard of the voice model's training speech."""
    input:
        **plan.needs("rate", "embedding_model"),
        background_features=plan.all_background_features,
    output:
        **plan.makes("background_embeddings"),
    log:
        plan.log("background_embeddings"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "embedding.embed_background",
            background=view.background,
            speakers=view.background_speakers,
            shard=view.background_shard,
        ),
    shell:
        "{params.command}"


rule embed_eval:
    """Embeddings of one shard of the enrollment and test recordings."""
    input:
        **plan.needs("rate", "embedding_model"),
    output:
        **plan.makes("eval_embeddings"),
    log:
        plan.log("eval_embeddings"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("embedding.embed_eval", evaluation=view.evaluation, shard=view.eval_shard),
    shell:
        "{params.command}"


rule train_voice:
    """The voice model, calibrated by cross-validation over the background speakers."""
    input:
        **plan.needs("rate", "background_features", "degraded_features"),
        **plan.needs_with_embedding("background_embeddings"),
    output:
        **plan.makes("voice_model"),
    log:
        plan.log("voice_model"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "voice.train_voice",
            background=view.background,
            speakers=view.background_speakers,
            front_end=view.front_end,
        ),
    shell:
        "{params.command}"


rule represent:
    """The voice model's vectors for one shard of the enrollment and test recordings."""
    input:
        **plan.needs("voice_model", "eval_features"),
        **plan.needs_with_embedding("eval_embeddings"),
    output:
        **plan.makes("representations"),
    log:
        plan.log("representations"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("voiceprints.represent"),
    shell:
        "{params.command}"


rule enroll_voices:
    """The voiceprints of one shard of the speakers."""
    input:
        **plan.needs("voice_model", "representations"),
    output:
        **plan.makes("voiceprints"),
    log:
        plan.log("voiceprints"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "voiceprints.enroll_voices", evaluation=view.evaluation, shard=view.speaker_shard
        ),
    shell:
        "{params.command}"
