"""The report's tables about the run itself: models, phone coverage, time and memory."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from promptsv.evaluation.markup import TextTable

type ByName = Mapping[str, Mapping[str, Any]]

_LEAST_COVERED = 8


def model_tables(hmms: ByName, gmms: ByName) -> list[TextTable]:
    sizes = "states", "gaussians", "recordings", "minutes"
    rows = []
    for name, own in hmms.items():
        units = f"{own['phones']} {'words' if own['whole_word'] else 'phones'}"
        unheard = " ".join(own["unheard_phones"]) or "none"
        rows.append([name, units, unheard, *(f"{own[key]:,.0f}" for key in sizes)])
    header = ["background model", "units", "never heard", "states", "Gaussians", *sizes[2:]]
    tables = [TextTable("", header, rows, labels=3)]
    rows = [[name, *(f"{own[key]:,.0f}" for key in sizes[1:])] for name, own in gmms.items()]
    header = ["GMM-UBM background model", "Gaussians", "recordings", "minutes of speech sampled"]
    return [table for table in [*tables, TextTable("", header, rows, labels=1)] if table.rows]


def coverage_table(name: str, enrolled: ByName) -> TextTable:
    """The speaker models that miss the most phones."""
    models = enrolled.values()
    seconds, covered = (median(m[k] for m in models) for k in ("voiced_seconds", "covered_phones"))
    caption = f"Enrollment ({name}): the median of {len(models):,} models has {seconds:.1f} s of "
    caption += f"speech and covers {covered:g} units. "
    if decoded := sum(len(model["decoded"]) for model in models):
        caption += f"Recordings decoded instead of aligned with a transcript: {decoded:,}. "
    counts = [model["decoding"] for model in models if model["decoding"]]
    if units := sum(count["units"] for count in counts):
        accuracy = 1 - sum(count["errors"] for count in counts) / units
        caption += f"Free decoding has an accuracy of {accuracy:.1%} on the {units:,} "
        caption += f"{counts[0]['kind']} of their transcripts. "
    rows = [
        [key, " ".join(m["missing_phones"]), str(m["covered_phones"]), f"{m['voiced_seconds']:.1f}"]
        for key, m in sorted(enrolled.items(), key=lambda entry: entry[1]["covered_phones"])
        if m["missing_phones"]
    ]
    caption += "These cover the fewest:" if rows else "Every model covers them all."
    return TextTable(caption, ["model", "missing", "covered", "seconds"], rows[:_LEAST_COVERED])


def stage_table(jobs: Sequence[Mapping[str, Any]]) -> TextTable:
    rows = []
    for stage in [*dict.fromkeys(job["step"] for job in jobs), "all"]:
        own = [job for job in jobs if stage in (job["step"], "all")]
        times = (f"{sum(job[key] for job in own):,.1f}" for key in ("seconds", "cpu_seconds"))
        peak = max((job["peak_megabytes"] for job in own), default=0)
        rows.append([stage.replace("_", " "), f"{len(own):,}", *times, f"{peak:,.0f}"])
    caption = (
        "The latest run of each job that has a log, background training included. "
        "Times are summed over jobs; memory is that of the largest."
    )
    return TextTable(caption, ["stage", "jobs", "elapsed s", "CPU s", "peak MB"], rows, labels=1)
