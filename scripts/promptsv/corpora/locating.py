"""Finding and reading a corpus's files in the folder that the user named."""

from collections.abc import Collection, Container
from pathlib import Path

from promptsv.data.lines import numbered_lines, read_entries
from promptsv.data.problems import collected
from promptsv.errors import PromptsvError

INCOMPLETE = "Check that your copy is complete"


def find_root(source: Path, marker: str, corpus: str) -> Path:
    """The folder that holds `marker`: the source, or one up to three levels below it."""
    for pattern in ("", "*/", "*/*/", "*/*/*/"):
        roots = sorted(path.parent for path in source.glob(pattern + marker))
        if len(roots) > 1:
            raise PromptsvError(f"{roots[0]} and {roots[1]} both look like {corpus}. Name one.")
        if roots:
            return roots[0]
    raise PromptsvError(f"{source} has no {marker} in it. Give the folder of {corpus}, unpacked.")


def find_file(folder: Path, pattern: str, remedy: str = INCOMPLETE) -> Path:
    found = sorted(folder.glob(pattern, case_sensitive=False))
    if len(found) != 1:
        raise PromptsvError(f"{folder} has {len(found) or 'no'} files like {pattern}. {remedy}.")
    return found[0]


def files_by_stem(folder: Path, suffixes: Collection[str]) -> dict[str, str]:
    """The paths of all such files below a folder, by their names without the suffix."""
    files = {}
    for parent, folders, names in folder.walk(follow_symlinks=True):
        folders.sort()
        for name in sorted(names):
            stem, _, suffix = name.rpartition(".")
            if suffix.lower() in suffixes and not name.startswith("."):
                files[stem] = f"{parent}/{name}"
    return files


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def lines_of(path: Path) -> list[str]:
    """Publishers' lists hold stray bytes of other encodings, which are dropped."""
    return list(numbered_lines(path, errors="ignore").values())


def values_by_id(path: Path, present: Container[str] | None = None) -> dict[str, str]:
    """A Kaldi-style list. Each of its ids must be among the recordings that are `present`."""
    with collected() as problems:
        entries = read_entries(path, problems)
        for name in (name for name in entries if present is not None and name not in present):
            problems.add(path, entries[name][0], f"{name} has no audio", INCOMPLETE)
    return {name: value for name, (_, value) in entries.items()}
