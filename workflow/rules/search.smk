ALIGNMENTS = product("{dataset}/work/alignments/{list}/{model}/{trial_shard}.ark.gz")
DECODINGS = product("{dataset}/work/decodings/{model}/{eval_shard}.ark.gz")
LATTICES = product("{dataset}/work/lattices/{model}/{eval_shard}.ark")
BEST_PATHS, BEST_UNITS = LATTICES.beside(".paths.ark.gz"), LATTICES.beside(".units.ark.gz")
DECODER_LATTICES = LATTICES.where(model=lambda w: w["decoder"])
DECODER_PATHS = BEST_PATHS.where(model=lambda w: w["decoder"])
PROMPTED = {"lexicon": LEXICON, "model": MODEL, "trials": TRIALS, "eval_features": EVAL_FEATURES}


rule align:
    """Forced alignment of each (utterance, prompt).

    compile-train-graphs-fsts makes the prompts' graphs, and align-compiled-mapped searches them.
    """
    input:
        ALIGNMENTS.reads(**PROMPTED),
    output:
        alignments=ALIGNMENTS.path,
    log:
        ALIGNMENTS.log,
    resources:
        mem_mb=request(1000, trials=1500),
        runtime=request(10, trials=60),
    params:
        **ALIGNMENTS.step("search.align", "scoring.shard_job", beam=SEARCH["align_beam"]),
    script:
        STEP


rule decode:
    """The best path of each recording through the loop, by decode-faster-mapped."""
    input:
        DECODINGS.reads(lexicon=LEXICON, model=MODEL, features=EVAL_FEATURES),
    output:
        decodings=DECODINGS.path,
    log:
        DECODINGS.log,
    resources:
        runtime=request(10, input_mb=0.04),
    params:
        **DECODINGS.step("search.decode", "steps.loop", loop=loop_settings, pruning=DECODING),
    script:
        STEP


rule generate_lattices:
    """Lattices and best paths, by latgen-faster-mapped and lattice-align-words-lexicon."""
    input:
        LATTICES.reads(lexicon=LEXICON, model=MODEL, features=EVAL_FEATURES),
    output:
        lattices=LATTICES.path,
        best_paths=BEST_PATHS.path,
        best_units=BEST_UNITS.path,
    log:
        LATTICES.log,
    resources:
        runtime=request(10, input_mb=0.04),
    params:
        **LATTICES.step(
            "search.lattices",
            "steps.loop",
            loop=loop_settings,
            pruning=LATTICE_PRUNING,
        ),
    script:
        STEP
