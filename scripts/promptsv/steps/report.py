"""Gather what a dataset's report shows."""

import json
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from promptsv.evaluation.bookkeeping import coverage_table, gmm_table, model_table, stage_table
from promptsv.evaluation.det import DetSettings
from promptsv.evaluation.report import Report, render_report
from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import TextTable
from promptsv.job_files import read_json
from promptsv.pipeline.job import Job
from promptsv.steps.examples import example_alignments

_PACKAGES = ("promptsv", "snakemake", "numpy", "scipy", "kaldiio", "matplotlib")


def write_report(job: Job) -> None:
    lists, config = list(map(ListSummary.load, job.inputs["summary"])), job.params.config
    models = {path.name: read_json(path / "summary.json") for path in job.inputs.get("model", [])}
    gmms = {path.stem: read_json(path) for path in job.inputs.get("gmm_summary", [])}
    enrollments: dict[str, dict[str, Any]] = {}
    for path in job.inputs.get("enrollment", []):
        enrollments.setdefault(", ".join(path.parts[-3:-1]), {}).update(read_json(path))
    left_out = [list(row) for row in dict.fromkeys(_left_out(job, models, enrollments))]
    report = Report(
        dataset=job.wildcards.dataset,
        synthetic=job.params.synthetic,
        lists=lists,
        det_folder=job.input("det").parent,
        det_settings=DetSettings(**config["plots"]),
        alignments=example_alignments(job, lists),
        coverage=[
            *(table for table in (model_table(models), gmm_table(gmms)) if table.rows),
            *map(coverage_table, enrollments, enrollments.values()),
        ],
        notes=read_json(job.input("check"))["notes"],
        left_out=TextTable("", ["what", "which", "why"], left_out, labels=3),
        stages=stage_table(_job_costs(job)),
        config=yaml.safe_dump(config, allow_unicode=True, sort_keys=False, default_flow_style=None),
        versions=_versions(),
    )
    job.outputs["report"].write_text(render_report(report), encoding="utf-8")


def _left_out(
    job: Job, models: dict[str, Any], enrollments: dict[str, dict[str, Any]]
) -> Iterator[tuple[str, str, str]]:
    for name, system in job.params.skipped:
        yield "system", f"{system} on {name}", "it needs prompts, and the list has none"
    for summary in models.values():
        for recording in summary["left_out"]:
            yield "background recording", recording["utterance"], recording["reason"]
    for enrolled in enrollments.values():
        for model, coverage in enrolled.items():
            for utterance in coverage["left_out"]:
                why = "no speech, too short, or neither aligned nor decoded"
                yield "enrollment recording", f"{utterance} of {model}", why


def _job_costs(job: Job) -> Iterator[dict[str, Any]]:
    """In the order in which the jobs ended."""
    records = [path for folder in job.params.logs for path in Path(folder).rglob("*.json")]
    for path in sorted(records, key=lambda path: path.stat().st_mtime):
        # Empty while another dataset's job on the same background is writing it.
        if path.is_file() and (record := path.read_bytes()):
            yield json.loads(record)


def _versions() -> dict[str, str]:
    versions = {name: version(name) for name in _PACKAGES} | {"Python": platform.python_version()}
    # Kaldi's binaries do not tell their version, but conda's record of them does.
    for record in Path(sys.prefix).glob("conda-meta/kaldi-[0-9]*.json"):
        versions["Kaldi"] = record.stem.removeprefix("kaldi-")
    return versions
