rule export_verifier:
    """The folder that enrolls and verifies people, on any machine, and a copy of it to keep."""
    input:
        rate=files("_shared/backgrounds/{background}/rate.json"),
        lexicon=files("_shared/backgrounds/{background}/lexicon.json"),
        voice=of_part("speaker", "_shared/backgrounds/{background}/voice/{front_end}/{embedding}"),
        text=of_part("text", "_shared/backgrounds/{background}/text/{model}/{front_end}"),
        embedding=of_part("speaker", "_shared/embeddings/{embedding}.onnx", if_embedded),
    output:
        verifier="{dataset}/verifier/.made",
    log:
        "{dataset}/logs/verifier.log",
    benchmark:
        "{dataset}/logs/verifier.tsv"
    conda:
        environment
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=lambda w: filled(w, "_shared/backgrounds/{background}/snapshot.pickle")[0],
        kept="{dataset}/verifiers",
        text_front_end=text_front_end,
        fetched_embedding=config["speaker_model"]["fetched_embedding"],
        basis=lambda w: outcome.verifier_basis(plan, w),
        code=plan.version("export_verifier"),
    script:
        "../scripts/export_verifier.py"
