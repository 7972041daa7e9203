"""One start of Snakemake: it enters the results folder, and takes the lock if it will run jobs.

Snakemake keeps its record of how each file was made in its working directory. With that in the
results folder, the records are the same from wherever, and by whichever command, a run starts.
"""

import os
import pickle
import platform
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from promptsv.errors import PromptsvError
from promptsv.job_files import update_file
from promptsv.pipeline import ERROR_MARK, lock
from promptsv.pipeline.config import ROOT, Config, load_config
from promptsv.pipeline.ownership import make_run_folder
from promptsv.pipeline.publishing import MADE, PUBLISHED_FOLDERS
from promptsv.pipeline.snapshot import stored

# Every first job depends on this. Snakemake would trust a file whose record has been lost.
RECORDS = ".snakemake/records-since"
_RESULTS_VARIABLE = "PROMPTSV_RESULTS"
_CONFIG = lock.RUN_FOLDER / "config.pickle"
# Jobs and Kaldi free a matrix and ask for the next. Glibc would hand the memory back each time.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_RUNS_NO_JOB = re.compile(
    r"-[pqkrfF]*n[pqkrfF]*|--(dry-?run|.*dag|.*graph|.*summary|lint|list.*|report)(=.*)?|-[lSD]"
)
_ASKS_FOR_CONDA = re.compile(r"--use-conda|(--sdm|deployment(-method)?)[ =](\w\S* )*conda\b")


@contextmanager
def without_traceback() -> Iterator[None]:
    """Snakemake would show a planning error as one of its own, or of the Snakefile."""
    try:
        yield
    except (PromptsvError, OSError) as error:
        print(f"{ERROR_MARK}{error}", file=sys.stderr)
        sys.exit(2)


@dataclass(frozen=True)
class Session:
    config: Config
    started_in: Path
    is_job: bool  # A cluster's job starts Snakemake again, and takes over what its run has read.
    has_lock: bool

    @classmethod
    @without_traceback()
    def start(cls, changes: Mapping[str, Any], files: Sequence[Path | str]) -> Self:
        os.environ.update(_ALLOCATOR | os.environ)
        started_in, is_job = Path.cwd(), lock.TOKEN_VARIABLE in os.environ
        config = {} if is_job else load_config(changes, list(map(Path, files)))
        results = Path(os.environ[_RESULTS_VARIABLE] if is_job else config["results"]).expanduser()
        if is_job:
            os.chdir(results)
            lock.join()
            # numba's cache has no lock, and nodes may have different processors.
            os.environ["NUMBA_CACHE_DIR"] = str(
                results / lock.RUN_FOLDER / "numba" / platform.node()
            )
            return cls(stored(_CONFIG), started_in, is_job, False)
        make_run_folder(results)
        os.environ[_RESULTS_VARIABLE] = str(results.absolute())
        os.chdir(results)  # Snakemake would ignore `workdir:` when it is given --directory.
        has_lock = not any(_RUNS_NO_JOB.fullmatch(a) for a in sys.argv[1:] if a != "--debug-dag")
        if has_lock:
            lock.claim()
            os.environ["PATH"] = f"{ROOT / 'workflow/profiles/slurm/bin'}:{os.environ['PATH']}"
            update_file(_CONFIG, pickle.dumps(config))
        if not Path(RECORDS).exists():
            Path(RECORDS).parent.mkdir(exist_ok=True)
            Path(RECORDS).touch()
        return cls(config, started_in, is_job, has_lock)

    @property
    def variables(self) -> list[str]:
        """Of the environment, which a cluster must pass on to the jobs."""
        return [lock.TOKEN_VARIABLE, _RESULTS_VARIABLE] * self.has_lock

    def confirm_lock(self) -> None:
        if not self.has_lock:
            sys.exit(f"{ERROR_MARK}An option was taken for a dry run. Write each option in full.")

    @property
    def awaits_checks(self) -> bool:
        """A dry run does not wait, and so shows the whole plan. --until needs the whole plan."""
        return self.has_lock and not {"--until", "-U"} & set(sys.argv)

    def conda_environment(self, wildcards: object) -> str | None:
        """The one that promptsv and Kaldi are installed in, for `--sdm conda` to activate.

        Snakemake runs `conda env export` on a rule's environment even without that option, and so
        would fail where there is only micromamba.
        """
        is_conda = Path(sys.prefix, "conda-meta").is_dir()
        return sys.prefix if is_conda and _ASKS_FOR_CONDA.search(" ".join(sys.argv)) else None

    def named_files(self) -> dict[str, str]:
        """The arguments that name results, each with the name that the rules have for it."""
        found = {}
        for argument in sys.argv[1:]:
            path = Path(os.path.realpath(self.started_in / argument))
            if "/" in argument and path.is_relative_to(Path.cwd()):
                path = path.relative_to(Path.cwd())
                is_folder = len(path.parts) == 2 and path.name in PUBLISHED_FOLDERS
                found[argument] = str(path / MADE if is_folder else path)
        return {argument: path for argument, path in found.items() if argument != path}
