from snakemake.utils import min_version

min_version("9.17")

from promptsv.pipeline.plan import Plan
from promptsv.pipeline.session import Session

# This checks the config, and enters the results folder.
session = Session(config, workflow)
plan, settings = Plan(session, checkpoints), session.config


envvars:
    *session.variables,


# Every job runs in the environment that Snakemake was started in.
container: lambda wildcards: None


# On a cluster these run where Snakemake does: they take seconds, or may need the network.
localrules:
    import_corpus,
    fetch_embedding_model,
    lexicon,
    list_people,
    gather_scores,
    tabulate,
    tabulate_datasets,
    write_report,
    write_scp,
    export_verifier,


include: "workflow/rules/common.smk"
include: "workflow/functions/rules.smk"
include: "workflow/functions/targets.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/enrollment.smk"
include: "workflow/rules/speaker.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/exports.smk"
include: "workflow/rules/targets.smk"


rule all:
    default_target: True
    input:
        each_dataset(*RESULTS),
        overview,


onsuccess:
    save_stamps()  # now with those of the code
    for dataset in plan.datasets:
        outcome.remove_outdated_scores(plan, dataset, SCORES)
        outcome.remove_outdated_verifier(plan, dataset, VERIFIER)
        print(outcome.closing_words(plan, dataset, VERIFIER), end="")
    print(outcome.overview_words(OVERVIEW), end="")
