"""`promptsv evaluate`: metrics and DET plots for any system's scores."""

from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    trials: Annotated[
        Path,
        typer.Argument(help="A trial list with types, or a Kaldi, VoxCeleb, SdSV or NIST key."),
    ],
    scores: Annotated[list[Path], typer.Argument(help="One score file for each system.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write metrics, tables and DET plots.")
    ] = None,
    p_target: Annotated[float, typer.Option(help="Prior of a target trial, for the DCF.")] = 0.01,
    c_miss: Annotated[float, typer.Option(help="Cost of a false reject.")] = 10,
    c_fa: Annotated[float, typer.Option(help="Cost of a false accept.")] = 1,
) -> None:
    """Print EER, minDCF and calibration of score files as tab-separated text."""
    from promptsv.evaluation.metrics import Costs
    from promptsv.evaluation.scored import SystemScores
    from promptsv.evaluation.summarise import summarise
    from promptsv.evaluation.tables import metrics_tsv, write_tables
    from promptsv.inputs.keys import read_key
    from promptsv.inputs.scores import read_scores

    costs = Costs(p_target, c_miss, c_fa)
    key = read_key(trials)
    systems = (
        SystemScores(name, read_scores(path, key)) for path, name in _system_names(scores).items()
    )
    lists = [summarise(trials.stem, key.trials, systems, costs)]
    table = metrics_tsv(lists)
    print(table, end="")
    if out is not None:
        from promptsv.evaluation.det import DetSettings, write_det_plots

        write_tables(out / "tables", lists)
        (out / "metrics.tsv").write_text(table, encoding="utf-8")
        write_det_plots(out / "det", lists, DetSettings({}))
        typer.echo(f"Metrics, tables and DET plots are in {out}", err=True)


def _system_names(paths: list[Path]) -> dict[Path, str]:
    """The shortest of the usual names that tells the files apart."""
    names = {path: path.stem for path in paths}
    for longer in (lambda path: path.name, lambda path: f"{path.parent.name}/{path.name}", str):
        if len(set(names.values())) < len(names):
            names = {path: longer(path) for path in paths}
    return names
