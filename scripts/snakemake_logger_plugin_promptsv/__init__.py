"""What a run shows on the terminal: one line a job, and the causes of failures last.

The default profile chooses this logger. Snakemake's own log, in .snakemake/log, keeps everything.
"""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

# As in promptsv.pipeline. Snakemake loads this plugin for any workflow, so it imports no promptsv.
ERROR_MARK = "error: "
_DIGESTS = "background", "lexicon"  # wildcards that tell a user nothing


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        asked = self.common_settings
        self._is_calm = not (asked.dryrun or asked.verbose or asked.printshellcmds)
        self._stream = sys.stdout if asked.stdout else sys.stderr
        self._total = 0
        self._started: dict[int, str] = {}
        self._unfinished: dict[int, list[Path]] = {}  # their logs
        self._failed: set[int] = set()
        self._remarks: list[str] = []  # shown if no job starts
        self._errors: list[str] = []  # shown if no failed job explains them
        logging.raiseExceptions = False  # A full disk would give a traceback for each log line.

    def emit(self, record: Any) -> None:
        line, event = "", getattr(record, "event", None)
        match event:
            case LogEvent.RUN_INFO:
                self._total = getattr(record, "stats", {}).get("total", self._total)
            case LogEvent.PROGRESS:
                self._total = record.total
                if record.done == record.total:
                    self._errors.clear()  # Retries have mended them.
            case LogEvent.JOB_INFO:
                values = [v for k, v in record.wildcards.items() if k not in _DIGESTS]
                self._started[record.jobid] = " ".join([record.rule_name, *values])
                self._unfinished[record.jobid] = [Path(log).absolute() for log in record.log]
                count = len(self._started)
                line = f"[{count}/{max(count, self._total)}] {self._started[record.jobid]}"
            case LogEvent.JOB_ERROR:
                self._failed.add(record.jobid)
                line = f"{self._started.get(record.jobid, record.rule_name)} failed"
            case LogEvent.JOB_FINISHED:
                self._unfinished.pop(record.job_id, None)
            case _ if self._is_calm and record.levelno >= logging.ERROR:
                self._errors.append(self.format(record))
            case _ if record.levelno == logging.WARNING:
                line = self.format(record)
            case None if self._is_calm:
                self._remarks.append(self.format(record))
        if (line := line if self._is_calm else self.format(record)) not in ("", "None"):
            print(line, file=self._stream, flush=True)

    def close(self) -> None:
        """Many shards that fail alike give their message once."""
        causes: dict[str, str] = {}
        for job, logs in {} if self.common_settings.dryrun else self._unfinished.items():
            name = self._started[job]
            unknown = f"{name} was killed, perhaps for lack of memory, or could not write its log."
            # A job that a cluster has forgotten fails with no event, for its missing outputs.
            if cause := _logged_error(logs) or unknown * (job in self._failed):
                causes.setdefault(cause, "".join(f"\nThe log is {log}" for log in logs))
        reports = [f"\n{ERROR_MARK}{cause}{places}" for cause, places in causes.items()]
        for text in reports or self._errors or ([] if self._started else self._remarks):
            print(text, file=sys.stderr, flush=True)
        self._unfinished, self._errors, self._remarks = {}, [], []
        super().close()


def _logged_error(logs: list[Path]) -> str:
    text = "".join(f"\n{log.read_text(errors='replace')}" for log in logs[:1] if log.is_file())
    return text.partition(f"\n{ERROR_MARK}")[2].strip()
