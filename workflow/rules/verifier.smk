def of_part(scoring, pattern, finder=files):
    """The files of the verifier's `speaker` or `text` system."""
    system = outcome.verifier_parts(plan).get(scoring)
    return lambda w: finder(pattern)(plan.implied({"dataset": w.dataset, "system": system}))


def text_front_end(wildcards):
    system = config["systems"][outcome.verifier_parts(plan)["text"]]
    return config["front_ends"][system["front_end"]]


rule export_verifier:
    """The folder that enrolls and verifies people, on any machine, and a copy of it to keep."""
    input:
        rate=files(BACKGROUND + "/rate.json"),
        lexicon=files(BACKGROUND + "/lexicon.json"),
        voice=of_part("speaker", BACKGROUND + "/voice/{front_end}/{embedding}"),
        text=of_part("text", BACKGROUND + "/text/{model}/{front_end}"),
        embedding=of_part("speaker", SHARED + "/embeddings/{embedding}.onnx", if_embedded),
    output:
        verifier=DATASET + "/verifier/.made",
    log:
        DATASET + "/logs/verifier.log",
    benchmark:
        DATASET + "/logs/verifier.tsv"
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        snapshot=lambda w: (BACKGROUND + "/snapshot.pickle").format(**plan.implied(w)),
        kept=DATASET + "/verifiers",
        text_front_end=text_front_end,
        fetched_embedding=config["speaker_model"]["fetched_embedding"],
        basis=lambda w: outcome.verifier_basis(plan, w),
        code=plan.version("export_verifier"),
    script:
        "../scripts/export_verifier.py"
