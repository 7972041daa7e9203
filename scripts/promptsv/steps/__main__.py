"""Runs one job of the workflow, which is described on standard input."""

import errno
import itertools
import json
import logging
import os
import resource
import shutil
import signal
import sys
import threading
import time
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from kaldi_local.errors import KaldiError
from promptsv.errors import PromptsvError
from promptsv.pipeline import lock
from promptsv.steps import ERROR_MARK
from promptsv.steps.job import Job, write_json

# Libraries size their thread pools by these. A step that was given more threads starts its own.
_THREAD_VARIABLES = (
    "ARROW_IO_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def _start_logging(log: Path, label: str) -> None:
    """Everything goes to the job's log. Progress and warnings also go to the terminal."""
    log.parent.mkdir(parents=True, exist_ok=True)
    logging.raiseExceptions = False  # On a full disk, the step's own error says more.
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(label.replace("%", "%%") + ": %(message)s"))
    logging.basicConfig(format="%(message)s", handlers=[logging.FileHandler(log, "w"), terminal])
    for name in ("kaldi", "kaldi_local", "promptsv"):
        logging.getLogger(name).setLevel(logging.DEBUG)


def _show_signs_of_life() -> None:
    """For steps that cannot count their work."""
    for minutes in itertools.count(1):
        time.sleep(60)
        logging.getLogger("promptsv").info("running for %d min", minutes)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _run(call: dict[str, Any]) -> None:
    """Let the step write under other names, so that a half-written file is never a result."""
    final = {name: Path(path) for name, path in call["outputs"].items()}
    partial = {name: path.with_name(f".partial.{path.name}") for name, path in final.items()}
    inputs = {name: list(map(Path, paths)) for name, paths in call["inputs"].items()}
    module, function = call["function"].split(".")
    step = getattr(import_module(f"promptsv.steps.{module}"), function)
    for path in partial.values():
        _remove(path)
    try:
        step(Job(call["wildcards"], inputs, partial, call["settings"], call["threads"]))
        for name, path in final.items():
            _remove(path)
            partial[name].rename(path)
    finally:
        for path in partial.values():
            _remove(path)


def _costs(started: float) -> dict[str, float]:
    own, kaldi = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return {
        "seconds": time.monotonic() - started,
        "cpu_seconds": sum(os.times()[:4]),
        "peak_megabytes": (own.ru_maxrss + kaldi.ru_maxrss) / unit,
    }


def _fail(log: Path, message: str) -> NoReturn:
    """The run shows the message from the log when it ends, even if this job ran on another node."""
    logging.shutdown()  # Lines that a full disk held back would overwrite the message.
    try:
        with log.open("a") as file:
            print(f"{ERROR_MARK}{message}", file=file)
    except OSError:
        print(f"{ERROR_MARK}{message}", file=sys.stderr)
    sys.exit(2)


def main() -> None:
    started, call = time.monotonic(), json.load(sys.stdin)
    log, step = Path(call["log"]), call["function"].partition(".")[2]
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        lock.join(Path(call["results"]))
        _start_logging(log, " ".join([step, call["wildcards"].get("dataset", "")]).strip())
        threading.Thread(target=_show_signs_of_life, daemon=True).start()
        _run(call)
        write_json(log.with_suffix(".json"), {"step": step, **_costs(started)})
    except (PromptsvError, KaldiError) as error:
        _fail(log, str(error))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        _fail(
            log, f"{error}. Make room, and run the same command again." if is_full else str(error)
        )
    except KeyboardInterrupt:
        _fail(log, f"{step} was cancelled or ran out of time.")
    except MemoryError:
        _fail(log, f"{step} ran out of memory. Raise `shards`, or use fewer cores.")
    except Exception:
        _fail(log, f"{step} met a fault in promptsv itself.\n{traceback.format_exc()}")


main()
