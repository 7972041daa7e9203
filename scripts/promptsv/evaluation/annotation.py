"""Where the words and phones of an HMM's path lie, as CTM and as TextGrid."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.model import Hmm
from promptsv.evaluation.markup import file_stem


class Segment(NamedTuple):
    label: str
    start: float  # seconds
    end: float


def segments(labels: Iterable[str], frames: np.ndarray) -> list[Segment]:
    """`frames` [labels, 2] holds each one's first frame, and the frame after its last."""
    spans = (frames / FRAMES_PER_SECOND).tolist()
    return [Segment(label, *span) for label, span in zip(labels, spans, strict=True)]


def spoken_phones(hmm: Hmm, path: np.ndarray) -> list[Segment]:
    starts = hmm.phone_starts(path)
    frames = np.column_stack([starts, [*starts[1:], len(path)]])[hmm.is_voiced[path[starts]]]
    return segments((hmm.phones.name_of[n] for n in hmm.phone_of[path[frames[:, 0]]]), frames)


def fewest_units(phones: Sequence[Segment], units: Mapping[tuple[str, ...], str]) -> list[Segment]:
    """A unit of the loop costs nothing, so all ways to cut a path into units are equally likely."""
    longest = max(map(len, units))
    fewest: dict[int, list[Segment]] = {0: []}  # by the number of phones that they take up
    for end in range(1, len(phones) + 1):
        ways = []
        for start in reversed(range(max(0, end - longest), end)):
            label = units.get(tuple(phone.label for phone in phones[start:end]))
            if label and start in fewest:
                unit = Segment(label, phones[start].start, phones[end - 1].end)
                ways.append([*fewest[start], unit])
            if phones[start - 1].end != phones[start].start:  # no unit spans a silence
                break
        if ways:
            fewest[end] = min(ways, key=len)
    return fewest[max(fewest)]  # Kaldi's path may end inside a unit


def write_annotation(folder: Path, name: str, frames: int, **tiers: Sequence[Segment]) -> None:
    """Adds to each tier's CTM file, and writes a TextGrid in Praat's long text format."""
    seconds = frames / FRAMES_PER_SECOND
    span = ["xmin = 0", f"xmax = {seconds}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (tier, own) in enumerate(tiers.items(), 1):
        with (folder / f"{tier}.ctm").open("a", encoding="utf-8") as ctm:
            ctm.writelines(f"{name} 1 {s.start:.2f} {s.end - s.start:.2f} {s.label}\n" for s in own)
        labels = {segment.start: segment.label.replace('"', '""') for segment in own}
        edges = sorted({0, seconds, *labels, *(segment.end for segment in own)})  # without gaps
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{tier}"', *span]
        lines.append(f"intervals: size = {len(edges) - 1}")
        for index, start in enumerate(edges[:-1], 1):
            lines += [f"intervals [{index}]:", f"xmin = {start}", f"xmax = {edges[index]}"]
            lines.append(f'text = "{labels.get(start, "")}"')
    (folder / f"{file_stem(name)}.TextGrid").write_text("\n".join(lines) + "\n", "utf-8")
