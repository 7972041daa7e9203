rule train_text:
    """The text system's frame classifier, calibrated on held-out speakers' forced alignments."""
    input:
        lexicon=files(BACKGROUND + "/lexicon.json"),
        model=files(BACKGROUND + "/models/{model}"),
        features=files(BACKGROUND + "/features/{front_end}/{background_shard}.ark"),
        degraded=files(BACKGROUND + "/degraded/{front_end}/{background_shard}.ark"),
    output:
        model=directory(BACKGROUND + "/text/{model}/{front_end}"),
    log:
        BACKGROUND + "/logs/text/{model}/{front_end}.log",
    benchmark:
        BACKGROUND + "/logs/text/{model}/{front_end}.tsv"
    priority: 1
    threads: training_threads(2)
    resources:
        mem_mb=request(2000 + 100 * config["text_training"]["hours"]),
        runtime=request(max(10, config["text_training"]["batches"] / 170)),
    params:
        snapshot=BACKGROUND + "/snapshot.pickle",
        speakers=lambda w: plan.background(w).speakers,
        front_end=lambda w: config["front_ends"][w.front_end],
        hours=config["text_training"]["hours"],
        batches=config["text_training"]["batches"],
        code=plan.version("train_text"),
    script:
        "../scripts/train_text.py"
