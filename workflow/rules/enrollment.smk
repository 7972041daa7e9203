SPEAKERS = product("{dataset}/work/speakers/{model}/{adaptation}/{speaker_shard}.npy")
COVERAGE = SPEAKERS.beside(".json")
SD_PATHS = product("{dataset}/work/sd-paths/{list}/{model}/{adaptation}/{trial_shard}.npy")
GMM_SPEAKERS = product("{dataset}/work/gmm-speakers/{gmm}/{speaker_shard}.npy")


rule enroll:
    """Adapt the background model to one shard of the speakers.

    align-compiled-mapped or decode-faster-mapped labels the frames, and gmm-adapt-map adapts.
    MLLR takes its classes from gmm-make-regtree.
    """
    input:
        SPEAKERS.reads(frame_labels, lexicon=LEXICON, model=MODEL, features=EVAL_FEATURES),
    output:
        speakers=SPEAKERS.path,
        coverage=COVERAGE.path,
    log:
        SPEAKERS.log,
    params:
        **SPEAKERS.step(
            "enrollment.enroll",
            *("steps.loop", "scoring.speakers", "evaluation.decoding_accuracy"),
            speakers=speaker_shard,
            adaptation=entry("adaptation"),
            beam=SEARCH["align_beam"],
            loop=loop_settings,
            pruning=DECODING,
        ),
    script:
        STEP


rule align_speakers:
    """Forced alignment of each trial with its speaker's model, by align-compiled-mapped."""
    input:
        SD_PATHS.reads(**PROMPTED, speakers=SPEAKERS),
    output:
        paths=SD_PATHS.path,
    log:
        SD_PATHS.log,
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10, trials=150),
    params:
        **SD_PATHS.step("search.align_speakers", "scoring", beam=SEARCH["align_beam"]),
    script:
        STEP


rule enroll_gmm:
    """MAP adaptation of GMM-UBM's background model to one shard of the speakers."""
    input:
        GMM_SPEAKERS.reads(gmm=GMM, features=EVAL_FEATURES),
    output:
        speakers=GMM_SPEAKERS.path,
    log:
        GMM_SPEAKERS.log,
    params:
        **GMM_SPEAKERS.step(
            "gmm.enroll", "scoring.speakers", speakers=speaker_shard, gmm=entry("gmm")
        ),
    script:
        STEP
