"""Importers, each of which turns a corpus into a dataset folder.

An importer is a module with `prepare(source, out, options)`, and a frozen dataclass `Options` if it
takes any. If the corpus is public, the module also has `archives(options)`: the addresses to
download, each with its MD5 sum or None.
"""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, get_args, get_type_hints

from promptsv.errors import PromptsvError

CORPORA = {
    "aishell1": "promptsv.corpora.aishell1",
    "arabic-digits": "promptsv.corpora.arabic_digits",
    "common-voice": "promptsv.corpora.common_voice",
    "demo-digits": "promptsv.corpora.demo",
    "demo-sentences": "promptsv.corpora.demo_sentences",
    "librispeech": "promptsv.corpora.librispeech",
    "recordings": "promptsv.corpora.recordings",
    "reddots": "promptsv.corpora.reddots",
    "rsr2015": "promptsv.corpora.rsr2015",
    "speechocean762": "promptsv.corpora.speechocean762",
    "wsj0": "promptsv.corpora.wsj0",
}
GENERATED = ("demo-digits", "demo-sentences")
_NUMBERS = {int: (r"\d+", "a whole number"), float: (r"\d{1,9}(\.\d*)?", "a number such as 1.5")}


def importer_and_options(name: str, options: Mapping[str, object]) -> tuple[ModuleType, object]:
    """Values come from YAML, or as text from the command line."""
    if name not in CORPORA:
        raise PromptsvError(f"The corpus {name!r} is unknown. Choose from {', '.join(CORPORA)}.")
    importer = import_module(CORPORA[name])
    kinds = get_type_hints(fields := getattr(importer, "Options", SimpleNamespace))
    values = {}
    for key, value in options.items():
        if key not in kinds:
            remedy = f"Its options are {', '.join(kinds)}" if kinds else "It takes none"
            raise PromptsvError(f"The corpus {name} has no option {key!r}. {remedy}.")
        values[key] = _parse(f"The option {key} of the corpus {name}", kinds[key], str(value))
    return importer, fields(**values)


def _parse(option: str, kind: Any, text: str) -> object:
    choices = {str(choice): choice for choice in get_args(kind)}
    if choices and text.lower() not in choices:
        raise PromptsvError(f"{option} is {text!r}. Choose from {', '.join(choices)}.")
    if kind in _NUMBERS and not re.fullmatch(_NUMBERS[kind][0], text):
        raise PromptsvError(f"{option} is {text!r}. Give {_NUMBERS[kind][1]}.")
    return choices[text.lower()] if choices else kind(text)


def import_corpus(name: str, source: Path | None, out: Path, options: Mapping[str, object]) -> None:
    """Write the dataset folder `out`. Without a source, a public corpus is downloaded first."""
    importer, parsed = importer_and_options(name, options)
    if name in GENERATED:
        if source is not None:
            raise PromptsvError(f"The corpus {name} is generated. Remove its path.")
    elif source is not None:
        source = source.expanduser().absolute()
        if not source.exists():
            raise PromptsvError(f"{source} does not exist. Correct the path of the corpus {name}.")
    elif hasattr(importer, "archives"):
        from promptsv.corpora.download import download_corpus

        source = download_corpus(name, importer.archives(parsed))
    else:
        raise PromptsvError(f"The corpus {name} cannot be downloaded. Give the path of your copy.")
    out.mkdir(parents=True, exist_ok=True)
    importer.prepare(source, out, parsed)
