"""What a run shows on the terminal. Snakemake's own log, in .snakemake/log, keeps everything."""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from promptsv.errors import PromptsvError
from promptsv.steps import ERROR_MARK

_QUIET_EVENTS = {
    LogEvent.JOB_STARTED,
    LogEvent.PROGRESS,
    LogEvent.RESOURCES_INFO,
    LogEvent.RUN_INFO,
    LogEvent.WORKFLOW_STARTED,
}
_QUIET_OPENINGS = (
    "Assuming unrestricted",
    "Building DAG",
    "Complete log",
    "Conda environments",
    "DAG of jobs will be updated",
    "Elapsed time",
    "Exiting because a job",
    "Removing output files of failed",
    "Removing temporary output",
    "RuleException:\nCalledProcessError",
    "Select jobs",
    "Shutting down",
    "Updating checkpoint",
    "Using shell",
    "WorkflowError:\nAt least one job",
)


class Console:
    """One line for each job and the errors last, unless the user asked Snakemake for more."""

    def __init__(self, workflow: Any) -> None:
        self._workflow, asked = workflow, workflow.output_settings
        self._is_calm = not (asked.dryrun or asked.verbose or asked.printshellcmds)
        self._started: dict[int, str] = {}
        self._failed: dict[int, list[str]] = {}
        logging.raiseExceptions = False  # A full disk would give a traceback for each log line.
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and workflow.is_main_process:
                handler.filters.insert(0, self._shown)

    def _shown(self, record: Any) -> logging.LogRecord | bool:
        match getattr(record, "event", None):
            case LogEvent.JOB_INFO:
                values = [v for k, v in record.wildcards.items() if k != "background"]
                self._started[record.jobid] = " ".join([record.rule_name, *values])
                count = f"[{len(self._started)}/{len(self._workflow.dag)}]"
                calm = f"{count} {self._started[record.jobid]}"
                calm = "" if self._workflow.output_settings.quiet else calm
            case LogEvent.JOB_ERROR:
                self._failed[record.jobid] = record.log
                calm = f"{self._started.get(record.jobid, record.rule_name)} failed"
            case LogEvent.JOB_FINISHED:
                self._failed.pop(record.job_id, None)
                calm = ""
            case event if event in _QUIET_EVENTS or str(record.msg).startswith(_QUIET_OPENINGS):
                calm = ""
            case _:
                cause = record.levelno >= logging.ERROR and _users_error(sys.exception())
                return _reworded(record, f"{ERROR_MARK}{cause}") if cause else True
        return (bool(calm) and _reworded(record, calm)) if self._is_calm else True

    def report_failures(self) -> None:
        """Each failed job's own message. Many shards that fail alike give it once."""
        reports: dict[str, str] = {}
        for job, logs in self._failed.items():
            places = "".join(f"\nThe log is {Path(log).absolute()}" for log in logs)
            name = self._started.get(job, "a job")
            unknown = f"{name} was killed, perhaps for lack of memory, or could not write its log."
            reports.setdefault(_logged_error(logs) or unknown, places)
        for message, places in reports.items():
            print(f"\n{ERROR_MARK}{message}{places}", file=sys.stderr)


def _reworded(record: logging.LogRecord, text: str) -> logging.LogRecord:
    return logging.LogRecord(record.name, record.levelno, "", 0, text, None, None)


def _users_error(error: BaseException | None) -> BaseException | None:
    """The error behind Snakemake's wrappers, if its message needs no traceback."""
    while error and not isinstance(error, PromptsvError | OSError):
        error = error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__context__
    return error


def _logged_error(logs: list[str]) -> str:
    if not logs or not Path(logs[0]).is_file():
        return ""
    return f"\n{Path(logs[0]).read_text(errors='replace')}".partition(f"\n{ERROR_MARK}")[2].strip()
