HMM = background_product("{lexicon}/models/{model}")
MODEL = HMM.where(model=plan.trained_as)
DECODER = HMM.where(model=partial(plan.trained_as, key="decoder"))
UBM = background_product("gmms/{gmm}.npz")
GMM = UBM.where(gmm=lambda w: entry("gmm")(w).get("trained_as", w["gmm"]))
TEXT_MODEL = background_product("{lexicon}/text/{model}/{front_end}")


rule train_hmm:
    """Viterbi training of a background model, with tree tying for triphones.

    Monophones: gmm-init-mono, align-compiled-mapped, gmm-acc-stats-ali, gmm-sum-accs, gmm-est.
    The tree: acc-tree-stats, cluster-phones, compile-questions, build-tree, gmm-init-model,
    convert-ali. MLLT: gmm-acc-mllt, est-mllt, gmm-transform-means.
    A model of Kaldi's recipes is only read, by gmm-copy and copy-matrix.
    """
    input:
        HMM.reads(lexicon=LEXICON, features=training_features, base=mllt_base("model", MODEL)),
    output:
        model=directory(HMM.path),
    log:
        HMM.log,
    priority: 1
    threads: training_threads(8)
    resources:
        mem_mb=request(1000, input_mb=0.5),
        runtime=training_minutes,
    params:
        **HMM.step("training.hmm", "kaldi_local", "learning", model=entry("model", without="loop")),
    script:
        STEP


rule train_gmm:
    """The background model of GMM-UBM, by gmm-global-acc-stats, -sum-accs and -est.

    MLLT: gmm-acc-mllt-global, est-mllt.
    """
    input:
        UBM.reads(features=BACKGROUND_FEATURES, base=mllt_base("gmm", GMM)),
    output:
        gmm=UBM.path,
        summary=UBM.beside(".json").path,
    log:
        UBM.log,
    threads: training_threads(4)
    resources:
        mem_mb=request(1000, input_mb=2, most=2500),
        runtime=request(10, input_mb=0.05, most=60),
    params:
        **UBM.step("gmm.train", "learning", gmm=entry("gmm", without="tau")),
    script:
        STEP


rule train_text:
    """The text system's frame classifier, calibrated on held-out speakers' forced alignments."""
    input:
        TEXT_MODEL.reads(
            lexicon=LEXICON, model=MODEL, features=BACKGROUND_FEATURES, degraded=DEGRADED_FEATURES
        ),
    output:
        model=directory(TEXT_MODEL.path),
    log:
        TEXT_MODEL.log,
    priority: 1
    resources:
        mem_mb=request(2000 + 100 * settings["text_training"]["hours"]),
        runtime=request(max(10, settings["text_training"]["batches"] / 170)),
    params:
        **TEXT_MODEL.step(
            "text.train",
            *("text", "nnet", "learning"),
            *("verifier.prompts", "verifier.everyday_words"),
            speakers=of_background("speakers"),
            front_end=entry("front_end"),
            **settings["text_training"],
        ),
    script:
        STEP
