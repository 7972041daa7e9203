"""What every step runs in: its log, the run's lock, and outputs that are whole."""

import errno
import gc
import itertools
import logging
import os
import resource
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

import numpy as np

from kaldi_local.errors import KaldiError
from kaldi_local.features import FrontEnd
from promptsv.audio.reading import read_audio
from promptsv.base.job_files import JobFiles, write_json
from promptsv.base.progress import with_progress
from promptsv.errors import PromptsvError
from promptsv.pipeline import ERROR_MARK, lock
from promptsv.pipeline.publishing import publishing
from promptsv.pipeline.snapshot import (
    BACKGROUND_SNAPSHOT,
    DATASET_SNAPSHOT,
    Background,
    Dataset,
    Recordings,
    stored,
)

# Libraries size their thread pools by these. A job that was given more threads starts its own.
_THREAD_VARIABLES = (
    *("ARROW_IO_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS"),
    *("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
)


@dataclass(frozen=True)
class Job(JobFiles):
    """`outputs` have other names until the step ends, so half a file is never a result."""

    outputs: Mapping[str, Path]
    params: Any
    wildcards: Mapping[str, str]  # with those that follow from them
    threads: int
    heard: set[int] = field(default_factory=set)  # These must not have changed when it ends.

    @cached_property
    def dataset(self) -> Dataset:
        return stored(DATASET_SNAPSHOT.format(**self.wildcards))

    @cached_property
    def background(self) -> Background:
        return stored(BACKGROUND_SNAPSHOT.format(**self.wildcards))

    @property
    def recordings(self) -> Recordings:
        return self.dataset if "dataset" in self.wildcards else self.background

    def audio(self, keys: Collection[int], rate: int) -> Iterator[tuple[int, np.ndarray]]:
        self.heard.update(keys)
        for key in with_progress(keys, len(keys), "recordings"):
            yield key, read_audio(self.recordings.utterances[key].clip, rate)

    def front_end(self) -> FrontEnd:
        return FrontEnd(**self.params.front_end)

    @contextmanager
    def publishing(self, output: str = "made") -> Iterator[Path]:
        """Gives an empty folder, whose files are then published beside this output."""
        with publishing(self.outputs[output].parent) as folder:
            yield folder
        self.outputs[output].touch()


def run(snakemake: Any) -> None:
    """`snakemake` is the object that Snakemake gives a script."""
    log, rule, params = Path(snakemake.log[0]), snakemake.rule, snakemake.params
    inputs = {name: list(map(Path, paths)) for name, paths in snakemake.input.items()}
    final = {name: Path(path) for name, path in snakemake.output.items()}
    partial = {name: path.with_name(f".partial.{path.name}") for name, path in final.items()}
    job = Job(inputs, partial, params, params.wildcards, snakemake.threads)
    gc.set_threshold(100_000)  # Loading libraries makes many objects, and little garbage.
    step = resolve_name(f"promptsv.steps.{params.step.replace('.', ':')}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _explaining_failure(log, rule):
        lock.join()
        _limit_thread_pools(snakemake.threads)
        _start_logging(log, f"{rule} {job.wildcards.get('dataset', '')}".strip())
        started = time.monotonic() - time.process_time()  # The imports count too.
        _remove(*partial.values())
        try:
            step(job)
            for shard in job.recordings.shards if job.heard else []:
                if not job.heard.isdisjoint(range(shard["start"], shard["stop"])):
                    job.recordings.confirm_audio(shard)
            for name, path in final.items():
                _remove(path)
                partial[name].rename(path)
        finally:
            _remove(*partial.values())
        write_json(log.with_suffix(".json"), {"step": rule, **_costs(started)})
    gc.freeze()  # The process is about to end, and collecting its libraries would take a while.


def _limit_thread_pools(threads: int) -> None:
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    if threads > 1:  # Snakemake has sized the pools of the libraries that are already loaded.
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)


def _start_logging(log: Path, label: str) -> None:
    """Everything goes to the job's log. Progress and warnings also go to the terminal."""
    logging.raiseExceptions = False  # On a full disk, the job's own error says more.
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(label.replace("%", "%%") + ": %(message)s"))
    logging.basicConfig(format="%(message)s", handlers=[logging.FileHandler(log, "w"), terminal])
    for name in ("kaldi", "kaldi_local", "promptsv"):
        logging.getLogger(name).setLevel(logging.DEBUG)

    def show_signs_of_life() -> None:
        for minutes in itertools.count(1):
            time.sleep(60)
            logging.getLogger("promptsv").info("running for %d min", minutes)

    threading.Thread(target=show_signs_of_life, daemon=True).start()


def _remove(*paths: Path) -> None:
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _costs(started: float) -> dict[str, float]:
    """Exact, whereas Snakemake's benchmark samples a job and so misses Kaldi's short programs."""
    own, kaldi = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return {
        "seconds": time.monotonic() - started,
        "cpu_seconds": sum(os.times()[:4]),
        # Not their sum: Linux counts the memory of a program's parent as its own too.
        "peak_megabytes": max(own.ru_maxrss, kaldi.ru_maxrss) / 1e3,
    }


@contextmanager
def _explaining_failure(log: Path, rule: str) -> Iterator[None]:
    try:
        yield
    except (PromptsvError, KaldiError) as error:
        _fail(log, str(error))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        _fail(log, f"{error}" + ". Make room, and run the same command again." * is_full)
    except KeyboardInterrupt:
        _fail(log, f"{rule} was cancelled or ran out of time.")
    except MemoryError:
        _fail(log, f"{rule} ran out of memory. Raise `shards`, or use fewer cores.")
    except Exception:
        _fail(log, f"{rule} met a fault in promptsv itself.\n{traceback.format_exc()}")


def _fail(log: Path, message: str) -> NoReturn:
    """The run shows the message from the log when it ends, even if this job ran on another node."""
    logging.shutdown()  # Lines that a full disk held back would overwrite the message.
    try:
        with log.open("a") as file:
            print(f"{ERROR_MARK}{message}", file=file)
    except OSError:
        print(f"{ERROR_MARK}{message}", file=sys.stderr)
    sys.exit(2)
