"""RSR2015: pass-phrases (Part I), short commands (Part II) and digit strings (Part III)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from promptsv.audio.clip import Clip
from promptsv.corpora.locating import files_by_stem, find_file, find_root, lines_of
from promptsv.corpora.published_lists import ListOptions, PublishedLists, speaker_genders
from promptsv.corpora.writing import write_data_dir
from promptsv.data.dataset import Utterance
from promptsv.data.problems import collected
from promptsv.errors import PromptsvError

_SENTENCES = {1: range(1, 31), 2: range(31, 61), 3: range(61, 74)}
_LAST_BACKGROUND_SPEAKER = {"m": 50, "f": 47}
_NAME = re.compile(r"([mf]\d{3})_(\d\d)_(\d{3})")  # speaker, session, sentence
_SENTENCE_LINE = re.compile(r"()(\d+)\s*[,\t ]\s*(.+)")
_DIGITS_LINE = re.compile(r"(\d+)\s*[,\t ]\s*(\d+)\s*[,\t ]\s*(.+)")


@dataclass(frozen=True)
class Options(ListOptions):
    part: Literal[1, 2, 3, "all"] = 3
    subset: Literal["eval", "dev", "background"] = "eval"


def prepare(source: Path, out: Path, options: Options) -> None:
    if options.part == "all" and options.subset != "background":
        raise PromptsvError("RSR2015's trials are of one part. Name it, or `subset: background`.")
    root = find_root(source, "sph", "RSR2015")
    audio = files_by_stem(root / "sph", ["sph", "wav", "flac"])
    utterances = {}
    for part in _SENTENCES if options.part == "all" else [options.part]:
        listing = find_file(root, f"infos/promptpart{part}.lst")
        lines = map((_DIGITS_LINE if part == 3 else _SENTENCE_LINE).fullmatch, lines_of(listing))
        # By session, or 0 for any, and sentence.
        prompts = {(int(line[1] or 0), int(line[2])): line[3] for line in lines if line}
        with collected() as problems:
            for name, path in audio.items():
                if (match := _NAME.fullmatch(name)) and int(match[3]) in _SENTENCES[part]:
                    text = prompts.get((int(match[2]) if part == 3 else 0, int(match[3])))
                    if text is None:
                        what = f"the prompt of {name} is missing"
                        problems.add(listing, None, what, "Restore the published file")
                    utterances[name] = Utterance(name, Clip(path), match[1], text)
    background = [u for n, u in utterances.items() if int(n[1:4]) <= _LAST_BACKGROUND_SPEAKER[n[0]]]
    write_data_dir(out / "background", background, speaker_genders(background))
    if options.subset == "background":
        return

    def prompt_of_model(model: str) -> str | None:
        number = model.rpartition("_")[2]
        first = _SENTENCES[part].start
        # Part II may number its models from 1, or as it numbers its sentences.
        return prompts.get((0, first + (int(number) - 1) % 30)) if number.isdecimal() else None

    folder = root / f"key/part{part}"
    starts = ("3seq10_", "seq5_test") if part == 3 else 2 * ("3sess*pwd_",)
    patterns = []
    for start, suffix in zip(starts, ("trn", "ndx"), strict=True):
        # A list's usual name, beside which other tasks' lists may lie; failing that, one like it.
        if not any(folder.rglob(f"{start}{options.subset}_[mf].{suffix}", case_sensitive=False)):
            start = start.partition("_")[0] + "_*"
        patterns.append(f"{start}{options.subset}_{{gender}}.{suffix}")
    lists = PublishedLists(folder, patterns, utterances, None if part == 3 else prompt_of_model)
    lists.write(out, options.subset, options)
