"""Which background recordings the voice model learns from, and which parts stand in for tests."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kaldi_local.features import FRAMES_PER_SECOND
from promptsv.augment import COPIES
from promptsv.errors import PromptsvError

LEAST_SPEAKERS = 4
MOST_FRAMES = 15 * FRAMES_PER_SECOND  # of each recording
_MOST_SPEAKERS, _MOST_RECORDINGS, _MOST_RECORDINGS_A_SPEAKER = 400, 2500, 30
_PROBE_SECONDS = (2, 6)


def chosen_recordings(speakers: Mapping[int, str | None]) -> dict[int, int]:
    """A bounded sample of the recordings, from their speakers by key. Gives speaker numbers."""
    rng = np.random.default_rng(0)
    by_speaker = defaultdict(list)
    for key in rng.permutation(sorted(speakers)).tolist():
        by_speaker[speakers[key]].append(key)
    # Speakers with one recording make no target trial, so they are the first to be left out.
    groups = sorted(by_speaker.values(), key=lambda keys: len(keys) < 2)[:_MOST_SPEAKERS]
    if (found := sum(len(keys) > 1 for keys in groups)) < LEAST_SPEAKERS:
        raise PromptsvError(
            f"The speaker system needs {LEAST_SPEAKERS} background speakers with two or more "
            f"usable recordings each, but there are {found}. Add speakers (10 or more are "
            "advised), or check background/utt2spk."
        )
    each = min(_MOST_RECORDINGS_A_SPEAKER, _MOST_RECORDINGS // len(groups))
    return dict(sorted((key, number) for number, keys in enumerate(groups) for key in keys[:each]))


@dataclass(frozen=True)
class Excerpt:
    """Frames of a recording (copy 0) or of one of its degraded copies."""

    copy: int
    frames: slice


def excerpts(key: int, frames: int) -> list[Excerpt]:
    """The clean recording, as it would be enrolled, and then short tests on any channel."""
    rng, frames = np.random.default_rng(key), min(frames, MOST_FRAMES)
    found = [Excerpt(0, slice(0, frames))]
    for _ in range(max(1, round(frames / FRAMES_PER_SECOND / np.mean(_PROBE_SECONDS)))):
        length = min(frames, int(rng.uniform(*_PROBE_SECONDS) * FRAMES_PER_SECOND))
        start = int(rng.integers(frames - length + 1))
        found.append(Excerpt(int(rng.integers(COPIES + 1)), slice(start, start + length)))
    return found
