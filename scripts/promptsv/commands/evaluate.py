"""`promptsv evaluate`: metrics and DET plots for any system's scores."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError


def evaluate(
    trials: Annotated[
        Path,
        typer.Argument(help="A trial list with types, or a Kaldi, VoxCeleb, SdSV or NIST key."),
    ],
    scores: Annotated[list[Path], typer.Argument(help="One score file for each system.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Also write a report, tables and plots."),
    ] = None,
    p_target: Annotated[float, typer.Option(help="Prior of a target trial, for the DCF.")] = 0.01,
    c_miss: Annotated[float, typer.Option(help="Cost of a false reject.")] = 10,
    c_fa: Annotated[float, typer.Option(help="Cost of a false accept.")] = 1,
    speakers: Annotated[
        Path | None, typer.Option(help="Lines of `ID SPEAKER`, as in utt2spk, for the intervals.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(help="Lines of `SPEAKER GROUP`, as in spk2gender.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="Of the plots; '' for none.")] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="Show a system, type, group or axis as TEXT."),
    ] = None,
    min_percent: Annotated[float | None, typer.Option(help="Where both axes begin.")] = None,
    max_percent: Annotated[float | None, typer.Option(help="Where both axes end.")] = None,
    columns: Annotated[int, typer.Option(min=1, max=2, help="A plot's width in a paper.")] = 1,
    pale_errors: Annotated[
        int, typer.Option(min=0, help="A curve is pale where it rests on fewer errors.")
    ] = 0,
    all_plots: Annotated[
        bool, typer.Option("--all-plots", help="Also plot each group and each system.")
    ] = False,
) -> None:
    """Print EER, minDCF and calibration of score files as tab-separated text."""
    import numpy as np

    from promptsv.data.scores import read_key, read_scores
    from promptsv.evaluation import metrics, plots, tables
    from promptsv.evaluation.speakers import Speakers, read_groups, read_speakers
    from promptsv.evaluation.summarise import summarise
    from promptsv.evaluation.summary import SUMMARIES
    from promptsv.scoring.scores import Scores

    costs, labels = metrics.Costs(p_target, c_miss, c_fa), dict(map(_label, label or []))
    look = plots.DetSettings(
        {}, title, min_percent, max_percent, columns, pale_errors, all=all_plots, labels=labels
    )
    if out:
        _refuse_other_results(out, marker := out / SUMMARIES / ".evaluated")
    key = read_key(trials)
    people = read_speakers(speakers, key.trials) if speakers else Speakers.of(key.trials)
    grouped = read_groups(groups, key.trials, people) if groups else key.trials
    names, all_scored = _system_names(scores), np.zeros(len(grouped), np.int8)
    systems = ((name, Scores(read_scores(path, key), all_scored)) for path, name in names.items())
    summary = summarise(name := trials.stem.lstrip("."), grouped, people, systems, costs)
    print(printed := tables.metrics_tsv([summary]), end="")
    if summary.why_no_intervals:
        typer.echo(summary.why_no_intervals, err=True)
    if out:
        from promptsv.base.provenance import file_digest, versions
        from promptsv.evaluation.det import write_det_plots
        from promptsv.evaluation.report.page import render_report
        from promptsv.pipeline.publishing import publishing

        digests = {str(p): file_digest(p) for p in (trials, *scores, speakers, groups) if p}
        made = {"versions": versions() | digests, "config": shlex.join(["promptsv", *sys.argv[1:]])}
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
        with publishing(out) as folder:
            (folder / SUMMARIES).mkdir(parents=True)
            summary.save(folder / SUMMARIES / f"{name}.json")
            own = tables.result_tables([summary], labels, synthetic=False, wanted={})
            tables.write_tables(folder / "tables", own, name)
            write_det_plots(folder / "det", [summary], look)
            page = render_report([summary], look, folder / "det", dataset=name, tables=own, **made)
            (folder / "metrics.tsv").write_text(printed, encoding="utf-8")
            (folder / "report.html").write_text(page, encoding="utf-8")
        typer.echo(f"Report: {out / 'report.html'}", err=True)


def _refuse_other_results(out: Path, marker: Path) -> None:
    """`marker` is the file that marks a folder's summaries as this command's."""
    from promptsv.pipeline.lock import RUN_FOLDER
    from promptsv.pipeline.ownership import SOURCE
    from promptsv.pipeline.publishing import MADE

    of_a_run = any((out / name).exists() for name in (SOURCE, MADE, RUN_FOLDER))
    if of_a_run or (marker.parent.exists() and not marker.exists()):
        raise PromptsvError(
            f"{out} holds the results of a run or of an earlier release, which this would replace. "
            "Give a new folder as --out."
        )


def _label(option: str) -> tuple[str, str]:
    name, _, text = option.partition("=")
    if not text:
        raise PromptsvError(f"--label {option} gives no text. Write --label NAME=TEXT.")
    return name, text


def _system_names(paths: list[Path]) -> dict[Path, str]:
    """The shortest of the usual names that tells the files apart."""
    names = {path: path.stem for path in paths}
    for longer in (lambda path: path.name, lambda path: f"{path.parent.name}/{path.name}", str):
        if len(set(names.values())) < len(names):
            names = {path: longer(path) for path in paths}
    return names
