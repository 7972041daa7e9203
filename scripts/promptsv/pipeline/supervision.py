"""What holds for every rule: the lock comes first, and only recorded files count as results."""

import os
from pathlib import Path
from typing import Any

from promptsv.pipeline import lock
from promptsv.pipeline.view import Wildcards

# Archives and some file systems round a file's time.
_TIME_TOLERANCE = 2


class Supervisor:
    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        self._has_lock = False
        # Snakemake would replace <word> in a path, but a dataset or a list may be named so.
        workflow.pathvars.apply = lambda path: path

    @property
    def _executes(self) -> bool:
        """False for a dry run, --dag, --summary and the like. Not known until planning starts."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    def await_import(self, corpus: str) -> None:
        """Put off the planning of the calling job. A job on a cluster node is past that."""
        if self._workflow.is_main_process:
            self._checkpoints.import_corpus.get(corpus=corpus)

    def await_check(self, dataset: str) -> None:
        """A dry run does not wait, and so shows the whole plan. --until needs the whole plan."""
        workflow = self._workflow
        if workflow.is_main_process and self._executes and not workflow.dag_settings.until:
            self._checkpoints.check.get(dataset=dataset)

    def watch(self, rule: Any, results: Path) -> None:
        """Snakemake calls an input function for each job, before it looks at any file."""

        def no_files(wildcards: Wildcards) -> list[str]:
            self._take_lock(results)
            if self._workflow.is_main_process and rule.output:
                outputs, _ = rule.expand_output(dict(wildcards.items()))
                self._workflow.dag.forcefiles.update(filter(self._is_unrecorded, outputs))
            return []

        rule.set_input(no_files)

    def _take_lock(self, results: Path) -> None:
        if self._has_lock or not self._executes:
            return
        self._has_lock = True
        if self._workflow.is_main_process:
            lock.claim(results)
            self._workflow.register_envvars(lock.TOKEN_VARIABLE)
        else:
            lock.join(results)

    def _is_unrecorded(self, output: Any) -> bool:
        """Snakemake would trust such a file, although the settings that made it are unknown.

        It was written by a job that outlived its run, or by a run in another working directory.
        """
        path = Path(output, ".snakemake_timestamp") if output.is_directory else Path(output)
        if not os.path.lexists(output):
            return False
        record = self._workflow.persistence.metadata(output)
        if record is None or not path.exists():
            return True
        return abs(path.stat().st_mtime - record.endtime) > _TIME_TOLERANCE
