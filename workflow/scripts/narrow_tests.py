from promptsv.pipeline.job import running
from promptsv.pipeline.snapshot import Snapshot
from promptsv.speaker.archives import BandedStore, write_rows
from promptsv.steps.voiceprints import narrowed_rows, representing

with (
    running(snakemake) as job,
    representing(job.input("model"), job.inputs["embedding"]) as representer,
):
    dataset = Snapshot.load(job.params.snapshot)
    stores = BandedStore(job.inputs["representations"]), BandedStore(job.inputs["voiceprints"])
    write_rows(job.outputs["narrowed"], narrowed_rows(representer, dataset, *stores))
    dataset.confirm_audio(job.params.shard)
