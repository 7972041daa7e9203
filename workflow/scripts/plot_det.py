from promptsv.evaluation.det import DetSettings, write_det_plots
from promptsv.evaluation.summary import ListSummary
from promptsv.pipeline.job import running
from promptsv.pipeline.publishing import publishing

with running(snakemake) as job:
    lists = list(map(ListSummary.load, job.inputs["summary"]))
    heading = job.wildcards.dataset + " (synthetic speech)" * job.params.synthetic
    with publishing(job.outputs["det"].parent) as folder:
        write_det_plots(folder, lists, DetSettings(**job.params.plots), heading)
    job.outputs["det"].touch()
