from promptsv.pipeline.exporting import Exporting

exporting = Exporting(plan)


rule export_verifier:
    """The folder that enrolls and verifies people, on any machine."""
    input:
        unpack(exporting.models),
        **plan.needs("rate", "lexicon"),
        **plan.needs_with_embedding("embedding_model"),
    output:
        **plan.makes("verifier"),
    log:
        plan.log("verifier"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "export.export_verifier",
            background=view.background,
            speakers=view.background_speakers,
            transcripts=view.background_transcripts,
            front_ends=exporting.front_ends,
        ),
    shell:
        "{params.command}"
