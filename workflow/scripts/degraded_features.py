from kaldi_local.archives import MatrixStore
from kaldi_local.features import FrontEnd
from promptsv.job_files import read_json
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.steps.degraded import write_degraded_features

with running(snakemake) as job:
    background = Snapshot.load(job.params.snapshot)
    front_end = FrontEnd(read_json(job.input("rate")), **job.params.front_end)
    keys = list(MatrixStore(job.inputs["features"]).frames)
    write_degraded_features(background.utterances, keys, front_end, job.outputs["degraded"])
    background.confirm_audio(job.params.shard)
