"""One language of Common Voice (Ardila et al., 2020; CC0), for the lattice paper's task.

Its own splits put those who said least into test.tsv, where they could not enroll. So the speakers
who said most are drawn anew, as from any table of recordings.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

from promptsv.corpora import recordings
from promptsv.corpora.locating import find_root
from promptsv.corpora.protocol import grouped, pronounceable
from promptsv.corpora.recordings_table import read_listing, recordings_of
from promptsv.corpora.writing import report_left_out
from promptsv.data.problems import refuse
from promptsv.errors import Problem


@dataclass(frozen=True)
class Options(recordings.Options):
    """About the paper's sizes: it trained on 300 speakers and 90 hours."""

    background_percent: int = 90
    enrollment_seconds: float = 120
    test_seconds: float = 2
    most_speakers: int = 330
    most_recordings: int = 200  # of each speaker


def prepare(source: Path, out: Path, options: Options) -> None:
    files = [source]
    if source.is_dir():
        root = find_root(source, "clips", "Common Voice")
        splits = [path for name in ("train", "dev", "test") for path in root.glob(f"{name}.tsv")]
        whole = root / "validated.tsv"
        files = [whole] if whole.exists() or not splits else splits
    tables = [read_listing(file) for file in files]
    counts = Counter(sorted(s for table in tables for s in table.columns["speaker"].cells()))
    chosen = dict(counts.most_common(options.most_speakers))
    listed = (row for table in tables for _, row in table.rows() if row["speaker"] in chosen)
    rng, rows = random.Random(options.seed), []
    for own in grouped(sorted(listed, key=itemgetter("audio")), itemgetter("speaker")).values():
        rows += rng.sample(own, min(len(own), options.most_recordings))
    print(f"Drew {len(rows):,} of {counts.total():,} clips.", file=sys.stderr)

    # Releases list absent and damaged clips, which are not the user's to mend.
    problems: list[Problem] = []
    read = recordings_of(files[0], enumerate(rows), ["text"], True, problems)
    for alike in grouped(problems, lambda problem: problem.remedy).values():
        report_left_out([rows[p.line or 0]["audio"] for p in alike], alike[0].what)
    if not (usable := read.utterances and pronounceable(read.utterances, files[0].parent)):
        refuse(source, None, "no clip can be used", "Check clips/, and lexicon.txt if there is one")
    recordings.draw_protocol(files[0], replace(read, utterances=usable), out, options)
