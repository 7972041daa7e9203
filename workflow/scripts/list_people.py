from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.voiceprints import write_people

with running(snakemake) as job:
    write_people(Snapshot.load(job.params.snapshot), job.outputs["people"])
