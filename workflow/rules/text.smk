rule train_text:
    """The text system's frame classifier, calibrated on held-out speakers' forced alignments."""
    input:
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        model=files("_shared/backgrounds/{background}/models/{model}"),
        features=files(
            "_shared/backgrounds/{background}/features/{front_end}/{background_shard}.ark"
        ),
        degraded=files(
            "_shared/backgrounds/{background}/degraded/{front_end}/{background_shard}.ark"
        ),
    output:
        model=directory("_shared/backgrounds/{background}/text/{model}/{front_end}"),
    log:
        "_shared/backgrounds/{background}/logs/text/{model}/{front_end}.log",
    benchmark:
        "_shared/backgrounds/{background}/logs/text/{model}/{front_end}.tsv"
    priority: 1
    conda:
        environment
    threads: training_threads(2)
    resources:
        mem_mb=request(2000 + 100 * config["text_training"]["hours"]),
        runtime=request(max(10, config["text_training"]["batches"] / 170)),
    params:
        snapshot="_shared/backgrounds/{background}/snapshot.pickle",
        speakers=lambda w: plan.background(w).speakers,
        front_end=lambda w: config["front_ends"][w.front_end],
        hours=config["text_training"]["hours"],
        batches=config["text_training"]["batches"],
        code=plan.version("train_text"),
    script:
        "../scripts/train_text.py"
