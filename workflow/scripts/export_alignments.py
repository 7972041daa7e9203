from promptsv.evaluation.annotation import write_annotations
from promptsv.pipeline.job import running
from promptsv.pipeline.publishing import publishing
from promptsv.steps.annotations import named_alignments

with running(snakemake) as job:
    with publishing(job.outputs["made"].parent) as folder:
        write_annotations(folder, named_alignments(job))
    job.outputs["made"].touch()
