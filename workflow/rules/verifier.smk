def of_part(scoring, pattern, finder=files):
    """The files of the verifier's `speaker` or `text` system."""
    system = outcome.verifier_parts(plan).get(scoring)
    return lambda w: finder(pattern)(plan.implied({"dataset": w.dataset, "system": system}))


def verifier_front_ends(wildcards):
    parts = outcome.verifier_parts(plan).items()
    return {key: config["front_ends"][config["systems"][part]["front_end"]] for key, part in parts}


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
        mem_mb=1500,
        runtime=10,
    params:
        snapshot=lambda w: (BACKGROUND + "/snapshot.pickle").format(**plan.implied(w)),
        kept=DATASET + "/verifiers",
        front_ends=verifier_front_ends,
        basis=lambda w: outcome.verifier_basis(plan, w),
        code=plan.version("export_verifier"),
    script:
        "../scripts/export_verifier.py"
