from promptsv.corpora import CORPORA
from promptsv.inputs.limits import MIN_BACKGROUND_SPEAKERS
from promptsv.pipeline.stamps import corpus_stamp


def corpus_files(wildcards):
    path = plan.corpora[wildcards.corpus]["path"]
    return path and corpus_stamp(Path(path))


def imported(wildcards):
    plan.dataset(wildcards)
    return RECORDS


def least_speakers(wildcards):
    """Calibrated systems hold out background speakers."""
    scorings = (config["systems"][name]["scoring"] for name in plan.used_systems(wildcards.dataset))
    return MIN_BACKGROUND_SPEAKERS * any(methods.load(name).is_calibrated for name in scorings)


def lacking_transcripts(wildcards):
    """The systems that cannot be trained, if the background has no text."""
    names = [] if plan.background(wildcards).has_text else plan.used_systems(wildcards.dataset)
    return [name for name in names if methods.needs_transcripts(config["systems"][name])]


checkpoint import_corpus:
    """Turn a corpus into a dataset folder. Later jobs are planned from what it holds."""
    input:
        RECORDS,
    output:
        dataset=directory(SHARED + "/corpora/{corpus}"),
    log:
        SHARED + "/logs/corpora/{corpus}.log",
    benchmark:
        SHARED + "/logs/corpora/{corpus}.tsv"
    priority: 2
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
        notes=WORK + "/check.json",
    log:
        DATASET + "/logs/check.log",
    benchmark:
        DATASET + "/logs/check.tsv"
    priority: 2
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
        lexicon=BACKGROUND + "/lexicon.json",
    log:
        BACKGROUND + "/logs/lexicon.log",
    benchmark:
        BACKGROUND + "/logs/lexicon.tsv"
    priority: 1
    resources:
        mem_mb=request(1000, recordings=2),
        runtime=request(10),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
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
        trials=directory(WORK + "/trials/{list}"),
    log:
        DATASET + "/logs/trials/{list}.log",
    benchmark:
        DATASET + "/logs/trials/{list}.tsv"
    priority: 1
    resources:
        mem_mb=request(1000, trials=300),
        runtime=request(10),
    params:
        snapshot=WORK + "/snapshot.pickle",
        stamp=lambda w: plan.dataset(w).lists[w.list].stamp,
        shards=lambda w: plan.dataset(w).lists[w.list].shards,
        numbering=lambda w: plan.dataset(w).numbering,
        code=plan.version("prepare_trials"),
    script:
        "../scripts/prepare_trials.py"
