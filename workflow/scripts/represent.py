from kaldi_local.archives import MatrixStore
from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.archives import write_rows
from promptsv.steps.voiceprints import own_band_rows, representing

with (
    running(snakemake) as job,
    representing(job.input("model"), job.inputs["embedding"]) as representer,
):
    dataset, features = Snapshot.load(job.params.snapshot), MatrixStore(job.inputs["features"])
    write_rows(job.outputs["representations"], own_band_rows(representer, dataset, features))
    dataset.confirm_audio(job.params.shard)
