"""WSJ0 (LDC93S6A or B): the SI-84 training set, as background only."""

import re
from pathlib import Path

from promptsv.audio.clip import Clip
from promptsv.corpora.locating import files_by_stem, lines_of, stem_of
from promptsv.corpora.writing import report_left_out, write_data_dir
from promptsv.data.dataset import Utterance
from promptsv.data.lines import numbered_lines
from promptsv.data.problems import collected, refuse
from promptsv.lexicon.text import normalise

_INDEX = "tr_s_wv1"
_WITHDRAWN_SPEAKER = "401"
_DOT_LINE = re.compile(r"(.*)\((\w{8})\)")
# Noises, the unsaid rest of a broken-off word, and marks for stress, length and deletion.
_UNSPOKEN = re.compile(r"\[[^\]]*\]|(?<![\\ ])\(\w+\)|(?<!\S)-\(\w+\)|[\\<>*~:!]")


def prepare(source: Path, out: Path, _options: object) -> None:
    audio, dots, indices = (
        {name.lower(): path for name, path in files_by_stem(source, [suffix]).items()}
        for suffix in ("wv1", "dot", "ndx")
    )
    if _INDEX not in indices:
        refuse(source, None, f"it has no {_INDEX}.ndx", "Give the folder with all discs of WSJ0")
    index, utterances = Path(indices[_INDEX]), []
    listed = {stem_of(row).lower(): n for n, row in numbered_lines(index).items() if row[0] != ";"}
    sessions = sorted({f"{name[:6]}00" for name in listed} & dots.keys())
    lines = (_DOT_LINE.fullmatch(line) for s in sessions for line in lines_of(Path(dots[s])))
    texts = {dot[2].lower(): " ".join(normalise(_UNSPOKEN.sub("", dot[1]))) for dot in lines if dot}
    with collected() as problems:
        for name in (name for name in listed if not name.startswith(_WITHDRAWN_SPEAKER)):
            if name in audio and name in texts:
                utterances.append(Utterance(name, Clip(audio[name]), name[:3], texts[name]))
            else:
                what = f"{name} has no {'transcript' if name in audio else 'recording'}"
                problems.add(index, listed[name], what, f"Put all discs under {source}")
    write_data_dir(out / "background", [u for u in utterances if u.text], {})
    report_left_out([u.id for u in utterances if not u.text], "nothing is said in them")
