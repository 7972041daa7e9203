from promptsv.job_files import write_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.features import choose_rate

with running(snakemake) as job:
    write_json(job.outputs["rate"], choose_rate(Snapshot.load(job.params.snapshot).utterances))
