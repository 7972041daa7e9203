checkpoint import_corpus:
    """Turn a corpus into a dataset folder. Later jobs are planned from what it holds."""
    input:
        RECORDS,
    output:
        dataset=directory("_shared/corpora/{corpus}"),
    log:
        "_shared/logs/corpora/{corpus}.log",
    benchmark:
        "_shared/logs/corpora/{corpus}.tsv"
    priority: 2
    conda:
        environment
    resources:
        mem_mb=request(2000),
        runtime=request(60),
    params:
        source=lambda w: plan.corpora[w.corpus],
        files=corpus_files,
        code=lambda w: plan.version("import_corpus", CORPORA[plan.corpora[w.corpus]["corpus"]]),
    script:
        "../scripts/import_corpus.py"


checkpoint check:
    """List every problem of a dataset before any of its jobs is planned."""
    input:
        imported,
    output:
        notes="{dataset}/work/check.json",
    log:
        "{dataset}/logs/check.log",
    benchmark:
        "{dataset}/logs/check.tsv"
    priority: 2
    conda:
        environment
    threads: 2
    resources:
        mem_mb=request(1000, recordings=5, trials=300),
        runtime=request(10, recordings=0.02, trials=0.1),
    params:
        dataset=plan.check_settings,
        least_speakers=least_speakers,
        untrainable=lacking_transcripts,
        keep_stress=config["keep_stress"],
        allow_commands=config["allow_commands"],
        code=plan.version("check"),
    script:
        "../scripts/check.py"


rule lexicon:
    """Choose the units, the phones and the pronunciations."""
    input:
        plan.checked,
    output:
        lexicon="_shared/backgrounds/{background}/lexicon.json",
    log:
        "_shared/backgrounds/{background}/logs/lexicon.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/lexicon.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000, recordings=2),
        runtime=request(10),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        transcripts=lambda w: plan.background(w).transcripts,
        lexicon=lambda w: plan.background(w).lexicon,
        keep_stress=config["keep_stress"],
        code=plan.version("lexicon"),
    script:
        "../scripts/lexicon.py"


rule prepare_trials:
    """Number a list's trials and cut them into shards that hold no labels."""
    input:
        plan.checked,
    output:
        trials=directory("{dataset}/work/trials/{list}"),
    log:
        "{dataset}/logs/trials/{list}.log",
    benchmark:
        "{dataset}/logs/trials/{list}.tsv"
    priority: 1
    conda:
        environment
    resources:
        mem_mb=request(1000, trials=300),
        runtime=request(10),
    params:
        snapshot="{dataset}/work/snapshot.pickle",
        stamp=lambda w: plan.dataset(w).lists[w.list].stamp,
        shards=lambda w: plan.dataset(w).lists[w.list].shards,
        numbering=lambda w: plan.dataset(w).numbering,
        code=plan.version("prepare_trials"),
    script:
        "../scripts/prepare_trials.py"
