import shutil

import numpy as np

from promptsv.pipeline.job import running
from promptsv.speaker.embedding import FILTER_BANKS, Embedder, locate_model

with running(snakemake) as job:
    model = locate_model(snakemake.config["embedding_models"][job.wildcards.embedding])
    Embedder(model)(
        np.random.default_rng(0).standard_normal((200, FILTER_BANKS.mel_bins), np.float32)
    )
    shutil.copyfile(model, job.outputs["model"])
