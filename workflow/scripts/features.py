from kaldi_local.features import FrontEnd
from promptsv.job_files import read_json, write_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.features import write_features

with running(snakemake) as job:
    snapshot, shard = Snapshot.load(job.params.snapshot), job.params.shard
    front_end = FrontEnd(**{"rate": read_json(job.input("rate"))} | job.params.front_end)
    unusable = write_features(snapshot.utterances, shard, front_end, job.outputs["features"])
    write_json(job.outputs["unusable"], unusable)
    snapshot.confirm_audio(shard)
