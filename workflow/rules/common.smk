# The names that all rules share. docs/contributing.md explains how a rule is written.

from functools import partial

from promptsv.pipeline import outcome, resources
from promptsv.pipeline.plan import CHECK, NO_EMBEDDING
from promptsv.pipeline.products import Product
from promptsv.pipeline.session import without_traceback
from promptsv.pipeline.stamps import save_stamps
from promptsv.systems import methods

STEP = "../scripts/step.py"
SEARCH = settings["search"]
DECODING = {"beam": SEARCH["decode_beam"], "max_active": SEARCH["decode_max_active"]}
LATTICE_PRUNING = DECODING | {
    "max_active": SEARCH["lattice_max_active"],
    "lattice_beam": SEARCH["lattice_beam"],
}

product = partial(Product, plan)
request = partial(resources.request, plan)


wildcard_constraints:
    **dict.fromkeys(["background", "corpus", "list", "system"], r"[^/]+"),
    **dict.fromkeys(["front_end", "model", "adaptation", "gmm", "embedding"], r"[^/]+"),
    **dict.fromkeys(["background_shard", "eval_shard", "speaker_shard", "trial_shard"], r"\d+"),
    lexicon=r"lexicon-[^/]+",
    dataset=r"[^/._][^/]*",
