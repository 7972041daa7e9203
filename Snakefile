from snakemake.utils import min_version

min_version("9.27")

from promptsv.pipeline.config import ENVIRONMENT
from promptsv.pipeline.console import Console
from promptsv.pipeline.layout import WILDCARDS
from promptsv.pipeline.plan import Plan
from promptsv.pipeline.resources import Resources
from promptsv.pipeline.supervision import Supervisor
from promptsv.pipeline.tidying import remove_outdated_scores

console, supervisor = Console(workflow), Supervisor(workflow, checkpoints)
plan = Plan(config, workflow.configfiles, supervisor.await_import, supervisor.await_check)
view, resources = plan.view, Resources(plan, workflow)

# What a run makes for each dataset, by the names of `layout.FILES`.
RESULTS = ("score_text", "metrics", "tables", "det", "report", "verifier")


wildcard_constraints:
    **WILDCARDS,


# On a cluster these run where Snakemake does: they take seconds, or may need the network.
localrules:
    import_corpus,
    fetch_embedding_model,
    lexicon,
    sample_rate,
    compile_loop,
    compile_lattice_loop,
    compile_prompts,
    gather_scores,
    tabulate,
    plot_det,
    write_report,
    export_verifier,


include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/lattice.smk"
include: "workflow/rules/voice.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/verifier.smk"
include: "workflow/rules/targets.smk"


rule all:
    default_target: True
    input:
        targets.files(*RESULTS),


for each_rule in workflow.rules:
    supervisor.watch(each_rule, plan.results)
    resources.assign(each_rule)


onsuccess:
    remove_outdated_scores(plan, workflow.dag.jobs, workflow.persistence)
    print(reporting.closing_words(workflow.dag.jobs), end="")


onerror:
    console.report_failures()
