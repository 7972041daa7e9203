from snakemake.utils import min_version

min_version("9.10")

from promptsv.pipeline.config import ENVIRONMENT
from promptsv.pipeline.layout import WILDCARDS
from promptsv.pipeline.plan import Plan

plan = Plan(config, workflow.configfiles, lambda key: checkpoints.import_corpus.get(corpus=key))
view = plan.view


wildcard_constraints:
    **WILDCARDS,


rule all:
    input:
        **plan.needs("score_text", "metrics", "tables", "det", "report"),


include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/evaluation.smk"
