# The names that all rules share. Their paths start at the results folder.

import re
from functools import partial

from promptsv.corpora import CORPORA
from promptsv.evaluation import TEMPLATES
from promptsv.pipeline import outcome, resources
from promptsv.pipeline.other_scores import outside_file
from promptsv.pipeline.session import RECORDS
from promptsv.pipeline.stamps import file_stamp
from promptsv.systems import methods

# A pattern as an input. It fills in what follows from the job's wildcards, such as a dataset's
# {background} or a model's {front_end}, and takes every shard, list or system that is left open.
files = plan.files
request = partial(resources.request, plan)
environment = session.conda_environment

DECODING = {
    "beam": config["search"]["decode_beam"],
    "max_active": config["search"]["decode_max_active"],
}


wildcard_constraints:
    **dict.fromkeys(["background", "corpus", "list", "system", "search"], r"[^/]+"),
    **dict.fromkeys(["front_end", "model", "adaptation", "gmm", "embedding"], r"[^/]+"),
    **dict.fromkeys(["background_shard", "eval_shard", "speaker_shard", "trial_shard"], r"\d+"),
    dataset=r"[^/._][^/]*",
