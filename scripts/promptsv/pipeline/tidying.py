"""Remove score files that the finished run does not stand for."""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from promptsv.pipeline.layout import FILES
from promptsv.pipeline.plan import Plan


def remove_outdated_scores(plan: Plan, jobs: Iterable[Any], persistence: Any) -> None:
    """Scores of a system that is no longer asked for stay until what they came from changes."""

    @cache
    def is_outdated(file: str) -> bool:
        """Whether it, or anything that it came from, was made before one of its inputs."""
        record = persistence.metadata(IOFile(file))
        if record is None:
            return True
        return any(
            is_outdated(source) or persistence.metadata(IOFile(source)).endtime > record.endtime
            for source in record.input
        )

    for dataset in {job.wildcards.dataset for job in jobs if job.name == "write_report"}:
        current = set(map(Path, plan.paths("score_text", {"dataset": dataset})))
        for path in set(Path(plan.results, dataset).glob("scores/*/*.txt")) - current:
            name, system = path.parent.name, path.stem
            # A file without its twin among the work files was put there by the user.
            twin = plan.results / FILES["scores"].format(dataset=dataset, list=name, system=system)
            if twin.exists() and (
                name not in plan.sources.lists(dataset) or is_outdated(str(path))
            ):
                print(f"Removed {path}, which is out of date", file=sys.stderr)
                path.unlink()
                if not any(path.parent.iterdir()):
                    path.parent.rmdir()
