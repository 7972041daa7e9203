from promptsv.pipeline.job import running
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import score_shard

with running(snakemake) as job:
    shard = ShardJob(job.inputs, int(job.wildcards.trial_shard), job.params.system)
    score_shard(shard).save(job.outputs["scores"])
