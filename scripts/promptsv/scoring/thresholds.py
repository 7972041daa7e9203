"""The threshold at which a calibrated system's false accepts and false rejects are reported."""

import logging

from promptsv.calibration import NontargetSummary
from promptsv.steps.job import Job

FALSE_ACCEPT_RATE = {"false_accept_rate": 0.01}


def reported_threshold(job: Job, nontargets: NontargetSummary) -> float:
    threshold = nontargets.threshold(job.settings["system"]["false_accept_rate"])
    if threshold.caveat and job.wildcards["trial_shard"] == "0":
        logging.getLogger(__name__).warning("%s", threshold.caveat)
    return threshold.llr
