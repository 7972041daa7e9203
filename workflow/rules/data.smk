CORPUS = product("_shared/corpora/{corpus}")
CHECKED = product(CHECK)
LEXICON = background_product("{lexicon}/lexicon.json")
TRIALS = product("{dataset}/work/trials/{list}")


checkpoint import_corpus:
    """Turn a corpus into a dataset folder. Later jobs are planned from what it holds."""
    input:
        CORPUS.reads(),
    output:
        dataset=directory(CORPUS.path),
    log:
        CORPUS.log,
    priority: 2
    resources:
        mem_mb=request(2000),
        runtime=request(60),
    params:
        **CORPUS.step(
            "datasets.import_corpus",
            "corpora",
            source=lambda w: plan.corpora[w["corpus"]],
            files=corpus_files,
        ),
    script:
        STEP


checkpoint check:
    """List every problem of a dataset before any of its jobs is planned."""
    input:
        CHECKED.reads(),
    output:
        notes=CHECKED.path,
    log:
        CHECKED.log,
    priority: 2
    threads: 2
    resources:
        mem_mb=request(1000, recordings=5, trials=300),
        runtime=request(10, recordings=0.02, trials=0.1),
    params:
        **CHECKED.step(
            "datasets.check",
            *("audio", "data", "lexicon"),
            dataset=of_dataset("check"),
            least_speakers=least_speakers,
            untrainable=lacking_transcripts,
            keep_stress=settings["keep_stress"],
            allow_commands=settings["allow_commands"],
        ),
    script:
        STEP


rule lexicon:
    """Choose the units, the phones and the pronunciations."""
    input:
        LEXICON.reads(),
    output:
        lexicon=LEXICON.path,
    log:
        LEXICON.log,
    priority: 1
    params:
        **LEXICON.step(
            "training.lexicon",
            *("lexicon", "data.lexicon_choice"),
            transcripts=of_background("transcripts"),
            keep_stress=settings["keep_stress"],
        ),
    script:
        STEP


rule prepare_trials:
    """Number a list's trials and cut them into shards that hold no labels."""
    input:
        TRIALS.reads(),
    output:
        trials=directory(TRIALS.path),
    log:
        TRIALS.log,
    priority: 1
    resources:
        mem_mb=request(1000, trials=300),
    params:
        **TRIALS.step(
            "trials.prepare",
            *("data", "scoring.shard"),
            file=lambda w: vars(plan.dataset(w).lists[w["list"]]),
            numbering=of_dataset("numbering"),
        ),
    script:
        STEP
