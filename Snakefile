from snakemake.utils import min_version

min_version("9.17")

from promptsv.pipeline.plan import Plan
from promptsv.pipeline.session import Session

# This checks the config, and enters the results folder.
session = Session.start(config, workflow.configfiles)
plan = Plan(session, checkpoints)
config.update(session.config, embedding_models=plan.embedding_models())


envvars:
    *session.variables,


# On a cluster these run where Snakemake does: they take seconds, or may need the network.
localrules:
    import_corpus,
    fetch_embedding_model,
    lexicon,
    list_people,
    sample_rate,
    compile_loop,
    compile_lattice_loop,
    compile_prompts,
    gather_scores,
    tabulate,
    plot_det,
    write_report,
    export_verifier,


include: "workflow/rules/common.smk"
include: "workflow/functions/inputs.smk"
include: "workflow/functions/params.smk"
include: "workflow/functions/targets.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/lattice.smk"
include: "workflow/rules/voice.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/other_scores.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/annotations.smk"
include: "workflow/rules/verifier.smk"
include: "workflow/rules/targets.smk"


rule all:
    default_target: True
    input:
        each_dataset(results(*RESULTS)),


onstart:
    session.confirm_lock()


onsuccess:
    for dataset in plan.read:
        outcome.remove_outdated(plan, dataset)
        print(outcome.closing_words(plan, dataset), end="")
