"""RedDots: common (part 1), unique (2) and free-choice (3) pass-phrases, and text prompts (4).

It has no background speakers of its own.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from promptsv.audio.clip import Clip
from promptsv.corpora.locating import files_by_stem, find_file, find_root, lines_of, stem_of
from promptsv.corpora.protocol import grouped
from promptsv.corpora.published_lists import ListOptions, PublishedLists
from promptsv.data.dataset import Utterance
from promptsv.errors import PromptsvError


@dataclass(frozen=True)
class Options(ListOptions):
    part: Literal[1, 2, 3, 4] = 4
    enrollment: Literal["text-dependent", "text-independent"] = "text-dependent"


def prepare(source: Path, out: Path, options: Options) -> None:
    if options.part != 4 and options.enrollment == "text-independent":
        raise PromptsvError("Only RedDots' part 4 has text-independent enrollment. Set `part: 4`.")
    root = find_root(source, "pcm", "RedDots")
    lines = (line.partition(";") for line in lines_of(find_file(root, "infos/script.txt")))
    script = {stem_of(name.strip()): text.strip() for name, _, text in lines if text.strip()}
    utterances = {
        name: Utterance(name, Clip(path), name.split("_")[1], script.get(name))
        for name, path in files_by_stem(root / "pcm", ["pcm", "wav", "flac"]).items()
        if name.count("_") == 2
    }
    # A name is TIMESTAMP_SPEAKER_SENTENCE, and a trial's model field is SPEAKER_SENTENCE.
    prompts = {name.partition("_")[2]: text for name, text in sorted(script.items())}
    takes = grouped(script, lambda name: name.rpartition("_")[2])

    def prompt_of_model(model: str) -> str | None:
        """The speaker's own sentence of that number, or the one that all speakers share."""
        shared = {script[name] for name in takes[model.rpartition("_")[2]]}
        return prompts.get(model) or (min(shared) if len(shared) == 1 else None)

    mode = {"text-dependent": "_td", "text-independent": "_tp"}[options.enrollment]
    stem = f"{{gender}}_part_0{options.part}"
    names = f"{stem}{mode if options.part == 4 else ''}.trn", f"{stem}.ndx"
    lists = PublishedLists(root / "ndx", names, utterances, prompt_of_model)
    lists.write(out, f"part{options.part}", options)
