"""A dataset's plots, and the report that shows them with all else that the run knows."""

import json
import logging
from collections.abc import Iterator
from itertools import groupby, starmap
from pathlib import Path
from typing import Any

import yaml

from promptsv.base.job_files import read_json
from promptsv.base.provenance import file_digest, kaldi_version, versions
from promptsv.evaluation.det import write_det_plots
from promptsv.evaluation.markup import TextTable
from promptsv.evaluation.plots import DetSettings
from promptsv.evaluation.report.bookkeeping import coverage_table, model_tables, stage_table
from promptsv.evaluation.report.page import caveats, ranked, render_report
from promptsv.evaluation.summary import ListSummary
from promptsv.evaluation.tables import result_tables
from promptsv.pipeline.job import Job
from promptsv.steps.run_record import RunRecord, write_record
from promptsv.steps.tables import publish


def write_report(job: Job) -> None:
    lists, config = list(map(ListSummary.load, job.inputs["summary"])), job.params.config
    dataset, synthetic = job.wildcards["dataset"], job.params.synthetic
    settings = DetSettings(**config["plots"], labels=config["labels"], sweeps=job.params.sweeps)
    heading = dataset + " (synthetic speech)" * synthetic
    write_det_plots(job.outputs["files"], lists, settings, heading)
    publish(job)
    write_record(job)
    names = job.params.embedding_models
    embeddings = {names[path.stem]: file_digest(path) for path in job.inputs["embedding"]}
    page = render_report(
        lists,
        settings,
        job.outputs["files"],
        dataset=dataset,
        synthetic=synthetic,
        tables=result_tables(lists, config["labels"], synthetic, job.params.tables),
        versions=versions() | {"Kaldi": kaldi_version()} | job.params.digests | embeddings,
        config=yaml.safe_dump(config, allow_unicode=True, sort_keys=False, default_flow_style=None),
        run=_about_the_run(job, lists),
    )
    job.outputs["report"].write_text(page, encoding="utf-8")
    for caveat in caveats(lists, {}):
        logging.getLogger(__name__).warning("%s", caveat)


def _about_the_run(job: Job, lists: list[ListSummary]) -> dict[str, Any]:
    hmms = {path.name: read_json(path / "summary.json") for path in job.inputs["model"]}
    gmms = {path.stem: read_json(path.with_suffix(".json")) for path in job.inputs["gmm"]}
    enrollments: dict[str, dict[str, Any]] = {}
    for path in job.inputs["enrollment"]:
        enrollments.setdefault(", ".join(path.parts[-3:-1]), {}).update(read_json(path))
    left_out = list(dict.fromkeys(_left_out(job, hmms, enrollments)))
    # The worst trial of each type, of the system that the report leads with.
    lead, record = next(ranked(lists), None), RunRecord(job.outputs["record"])
    trials = lead.systems[0].diagnosis.get("trials", []) if lead else []
    worst = [next(own) for _, own in groupby(trials, lambda trial: trial["type"])]
    views = record.views([t["utterance"] for t in worst], [t["prompt"] for t in worst])
    return {
        "folder": record.saved["made_in"],
        "paper_tables": job.params.tables,
        "alignments": [
            trial | own for trial, own in zip(worst, views, strict=True) if own["words"]
        ],
        "models": [*model_tables(hmms, gmms), *starmap(coverage_table, enrollments.items())],
        "notes": read_json(job.input("check"))["notes"],
        "left_out": TextTable("", ["what", "which", "why"], left_out, labels=3),
        "stages": stage_table(_job_costs(job)),
    }


def _left_out(
    job: Job, hmms: dict[str, Any], enrollments: dict[str, dict[str, Any]]
) -> Iterator[tuple[str, str, str]]:
    for name, system in job.params.skipped:
        yield "system", f"{system} on {name}", "it needs prompts, and the list has none"
    for recording in (each for summary in hmms.values() for each in summary["left_out"]):
        yield "background recording", recording["utterance"], recording["reason"]
    for model, coverage in (each for own in enrollments.values() for each in own.items()):
        for utterance in coverage["left_out"]:
            why = "no speech, too short, or neither aligned nor decoded"
            yield "enrollment recording", f"{utterance} of {model}", why


def _job_costs(job: Job) -> list[dict[str, Any]]:
    """In the order in which the jobs ended."""
    folders = Path("_shared/backgrounds", job.wildcards["background"]), job.outputs["report"].parent
    paths = [path for folder in folders for path in folder.glob("logs/**/*.json") if path.is_file()]
    records = (path.read_bytes() for path in sorted(paths, key=lambda path: path.stat().st_mtime))
    # One is empty while another dataset's job on the same background is writing it.
    return [json.loads(record) for record in records if record]
