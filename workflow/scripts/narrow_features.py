from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.voice import Background, write_narrow_features

with running(snakemake) as job:
    snapshot = Snapshot.load(job.params.snapshot)
    write_narrow_features(Background.of(job, snapshot), job.params.shard, job.outputs["narrow"])
    snapshot.confirm_audio(job.params.shard)
