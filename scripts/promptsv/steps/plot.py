"""Draw a dataset's DET plots."""

from promptsv.evaluation.det import DetSettings, write_det_plots
from promptsv.evaluation.summary import ListSummary
from promptsv.steps.job import Job


def plot_det(job: Job) -> None:
    lists = list(map(ListSummary.load, job.inputs["summary"]))
    heading = job.wildcards["dataset"] + " (synthetic speech)" * job.settings["synthetic"]
    write_det_plots(job.outputs["det"], lists, DetSettings(**job.settings["plots"]), heading)
