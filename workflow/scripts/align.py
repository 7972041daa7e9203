from kaldi_local.archives import write_alignments
from promptsv.pipeline.job import running
from promptsv.scoring.shard_job import ShardJob
from promptsv.steps.alignment import align_prompts

with running(snakemake) as job:
    shard = ShardJob(job.inputs, int(job.wildcards.trial_shard))
    write_alignments(job.outputs["alignments"], align_prompts(shard, job.params.beam))
