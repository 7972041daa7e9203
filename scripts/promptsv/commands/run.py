"""`promptsv run`: start the workflow on one dataset."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from promptsv.errors import PromptsvError


def run(
    dataset: Annotated[
        Path, typer.Argument(help="A dataset folder, or a table of your own recordings.")
    ],
    out: Annotated[Path, typer.Option(help="Results go into a folder here, named as the dataset.")],
    snakemake_options: Annotated[
        list[str] | None, typer.Argument(help="After --, options and targets for Snakemake.")
    ] = None,
    systems: Annotated[str | None, typer.Option(help="System names, with commas between.")] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="By default, all of them.")] = None,
    embedding_model: Annotated[
        str | None, typer.Option(help="An ONNX speaker model: a file or a Hugging Face id.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="Your changes to config.yaml.")] = None,
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Run the shell commands in wav.scp.")
    ] = False,
) -> None:
    """Train, score and evaluate. A second run redoes only what has changed."""
    import yaml

    from promptsv.pipeline.config import ROOT, load_config, read_yaml

    if not dataset.exists():
        raise PromptsvError(f"{dataset} does not exist. Give a dataset folder or a table.")
    dataset = Path(os.path.abspath(dataset))  # noqa: PTH100 - a link keeps its own name
    name = dataset.name if dataset.is_dir() else dataset.stem
    entry: dict[str, object] = {"path": str(dataset)}
    if not dataset.is_dir():
        entry["corpus"] = "recordings"
    if systems:
        entry["systems"] = list(dict.fromkeys(systems.replace(",", " ").split()))
    settings = (read_yaml(config) if config else {}) | {"results": ".", "datasets": {name: entry}}
    if allow_commands:
        settings["allow_commands"] = True
    if embedding_model := embedding_model or settings.get("embedding_model"):
        is_file = Path(embedding_model).exists()
        settings["embedding_model"] = (
            str(Path(embedding_model).resolve()) if is_file else embedding_model
        )
    load_config(settings, [config] if config else [])

    written = out.absolute() / name / "config.yaml"
    written.parent.mkdir(parents=True, exist_ok=True)
    written.write_text(yaml.safe_dump(settings, sort_keys=False))
    command = [sys.executable, "-P", "-m", "snakemake", "--configfile", str(written)]
    command += ["--snakefile", str(ROOT / "Snakefile"), "--directory", str(out.absolute())]
    command += ["--cores", str(cores or "all"), *(snakemake_options or [])]
    os.execv(sys.executable, command)
