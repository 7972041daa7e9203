import numpy as np

from promptsv.pipeline.job import running
from promptsv.scoring.shard_job import ShardJob
from promptsv.steps.alignment import align_trials

with running(snakemake) as job:
    shard = ShardJob(job.inputs, int(job.wildcards.trial_shard))
    np.save(job.outputs["paths"], align_trials(shard, job.params.beam))
