from functools import partial

from promptsv.pipeline import outcome, resources
from promptsv.pipeline.plan import NO_EMBEDDING
from promptsv.pipeline.session import RECORDS
from promptsv.systems import methods

# Paths start at the results folder.
SHARED = "_shared"
BACKGROUND = "_shared/backgrounds/{background}"
DATASET = "{dataset}"
WORK = "{dataset}/work"

# A pattern as an input. It fills in what follows from the job's wildcards, such as a dataset's
# {background} or a model's {front_end}, and takes every shard, list or system that is left open.
files = plan.files
request = partial(resources.request, plan)

DECODING = {
    "beam": config["search"]["decode_beam"],
    "max_active": config["search"]["decode_max_active"],
}


wildcard_constraints:
    **dict.fromkeys(["background", "corpus", "list", "system", "search"], r"[^/]+"),
    **dict.fromkeys(["front_end", "model", "adaptation", "gmm", "embedding"], r"[^/]+"),
    **dict.fromkeys(["background_shard", "eval_shard", "speaker_shard", "trial_shard"], r"\d+"),
    dataset=r"[^/._][^/]*",


def if_embedded(pattern):
    """An input only of a speaker system that has an `embedding_model`."""
    return lambda w: [] if w["embedding"] == NO_EMBEDDING else plan.paths(pattern, w)


def mllt_base(kind, pattern):
    """The `model` or `gmm` that a job goes on training, if there is one."""

    def base(wildcards):
        name = config[f"{kind}s"][wildcards[kind]].get("mllt_of")
        return plan.paths(pattern, wildcards, **{kind: name}) if name else []

    return base


def without(settings, key):
    """In a fixed order, which Snakemake would take for a change."""
    return {name: value for name, value in sorted(settings.items()) if name != key}


def loop_settings(wildcards):
    kind = config["models"][wildcards.model]["loop"]
    return {"kind": kind, "most_words": config["search"]["loop_words"]}


def training_threads(most):
    return resources.training_threads(plan, most, lambda: workflow.cores)
