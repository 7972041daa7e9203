"""Short digests of users' files, of our code and of Kaldi. A job reruns when one of its changes."""

import ast
import hashlib
import json
import os
import re
import shlex
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import kaldi_local
import promptsv
from promptsv.audio.clip import Clip
from promptsv.audio.sources import source_digest
from promptsv.base.job_files import file_digest, update_json
from promptsv.base.provenance import kaldi_version
from promptsv.errors import PromptsvError

_CACHE = Path("_shared/run/stamps.json")
_KALDI_LOCAL, _PROMPTSV = Path(kaldi_local.__path__[0]), Path(promptsv.__path__[0])
_AUDIO_NAME = re.compile(r"\.(wav|flac|sph|wv[12]|mp[34]|ogg|opus|m4a|webm|aac|amr|pcm|raw)$", re.I)
# A file that is changed twice within one tick of its file system's clock keeps its times.
_CLOCK_TICK_NS = 2_000_000_000


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@cache
def _known() -> dict[str, list[Any]]:
    with suppress(OSError, ValueError):
        return json.loads(_CACHE.read_bytes())
    return {}


def save_stamps() -> None:
    """For later runs, and for the jobs of this one."""
    update_json(_CACHE, _known())


def remembered[T](name: str, state: list[int], measure: Callable[[], T]) -> T:
    """Measured again only if its state is new."""
    if (entry := _known().get(name)) is None or entry[:-1] != state:
        entry = _known()[name] = [*state, measure()]
    return entry[-1]


def _of_file(path: str, measure: Callable[[str], str], kind: str = "") -> str:
    """Content decides. A file is read again when its size or one of its times has changed."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each recording would slow planning
        if not stat.S_ISREG(status.st_mode):
            return ""
        if time.time_ns() - status.st_ctime_ns < _CLOCK_TICK_NS:
            return measure(path)
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return remembered(kind + path, state, lambda: measure(path))
    except (OSError, ValueError, PromptsvError):
        return ""  # The check says what is wrong with the file.


def short_digest(path: Path | str) -> str:
    return file_digest(Path(path))[:16]


def file_stamp(path: Path | str) -> str:
    return _of_file(str(path), short_digest)


def _command_stamp(command: str) -> str:
    """The audio files that a command names stand for its output. Without any, it has to be run."""
    with suppress(ValueError, PromptsvError):
        _, folder, _, *words = shlex.split(command)  # cd FOLDER && ...
        files = {w: stamp for w in words if (stamp := file_stamp(Path(folder, w)))}
        if any(map(_AUDIO_NAME.search, files)):
            return digest([files.get(word, word) for word in words])
    with suppress(PromptsvError):
        return source_digest(Clip(command=command))
    return ""


def audio_stamp(clips: Iterable[Clip]) -> str:
    """Of what the clips hold, wherever they lie and whatever they are called."""
    of_file, of_command = cache(file_stamp), cache(_command_stamp)
    nowhere = {"path": None, "command": None}
    return digest(
        [
            [of_command(c.command) if c.command else of_file(c.path), *(vars(c) | nowhere).values()]
            for c in clips
        ]
    )


def confirm_unchanged(files: Mapping[str, str]) -> None:
    """After reading them: users' files must still have the stamps that the run was planned with."""
    for path, stamp in files.items():
        if file_stamp(path) != stamp:
            raise PromptsvError(f"{path} was changed during the run. Run the same command again.")


def corpus_stamp(source: Path) -> str:
    """A corpus's files, or a table and its lexicon. The dataset stamps a table's audio."""
    if not source.is_dir():
        return digest([file_stamp(source), file_stamp(source.with_name("lexicon.txt"))])
    listing, seen = [], {Path.cwd()}  # The results may lie in the corpus.
    for parent, folders, names in source.walk(follow_symlinks=True):
        if parent.resolve() in seen:
            folders.clear()
            continue
        seen.add(parent.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        stamps = {n: file_stamp(f"{parent}/{n}") for n in names if not n.startswith(".")}
        listing.append(digest([parent.name, stamps]))
    return digest(listing)


def _syntax(source: str) -> str:
    """A digest of a module without its comments and docstrings."""
    for node in ast.walk(tree := ast.parse(Path(source).read_bytes())):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return digest(ast.dump(tree))


@cache
def code_stamp(name: str) -> str:
    """Of a package or module of promptsv, or of kaldi_local and the Kaldi that it runs."""
    path = _KALDI_LOCAL if name == "kaldi_local" else _PROMPTSV.joinpath(*name.split("."))
    files = (
        sorted(path.rglob("[!.]*.*")) if path.is_dir() else [path.with_suffix(".py").resolve(True)]
    )
    stamps = [_of_file(str(file), _syntax, "syntax ") for file in files if file.suffix == ".py"]
    stamps += [file_stamp(file) for file in files if file.suffix in (".json", ".html", ".css")]
    return digest([stamps, name == "kaldi_local" and kaldi_version()])
