"""Train the speaker model on a sample of the background: supervectors, or a projection."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from kaldi_local.features import FrontEnd
from promptsv.audio.reading import conform
from promptsv.base.limits import MIN_BACKGROUND_SPEAKERS
from promptsv.errors import PromptsvError
from promptsv.learning.augment import degraded_copy, telephone_line
from promptsv.speaker.bandwidth import NARROW_FRONT_END, Band, bands_at, narrow_copy
from promptsv.speaker.calibration import calibrate, trials_of
from promptsv.speaker.embedding import Projection
from promptsv.speaker.frame_training import Copies, train_frame_model
from promptsv.speaker.model import BandModel, SpeakerModel, Subsystems
from promptsv.speaker.supervectors import Supervectors
from promptsv.speaker.vectors import renumbered, unit
from promptsv.speaker.warping import warp_matrix

LEAST_RECORDINGS, _MOST_RECORDINGS = 4, 30  # of each speaker
_WARPS = (0.9, 1.1)
_FEW_SPEAKERS = 60  # Up to here, warped copies serve as more speakers.
_FRAME_MODEL_RECORDINGS = 1200
# Long recordings all hold much the same sounds. Pieces of them show what a change of words does.
_LONG_FRAMES, _PIECE_FRAMES = 700, (200, 600)
_FOLDS, _MOST_ROUNDS, _HELD_OUT_SPEAKERS, _FOLD_RECORDINGS = 3, 6, 45, 750
_EXCERPT_SECONDS = (2, 5)
_LABELS = "recording,speaker,is_enrolled,is_test,warp"

type Speakers = Mapping[int, int]  # the number of each recording's speaker, by its key
type Reader = Callable[[int], Copies]  # Holding every recording's cepstra would double the memory.


def sampled_recordings[T](
    speakers: Mapping[int, T], most_speakers: int, recordings: float
) -> Speakers:
    """An even share of each speaker's, but at least `LEAST_RECORDINGS`."""
    by_speaker = defaultdict(list)
    for key in np.random.default_rng(0).permutation(sorted(speakers)).tolist():
        by_speaker[speakers[key]].append(key)
    # Speakers with one recording make no target trial, so they are the first to be left out.
    groups = sorted(by_speaker.values(), key=lambda keys: len(keys) < 2)[:most_speakers]
    if (found := sum(len(keys) > 1 for keys in groups)) < MIN_BACKGROUND_SPEAKERS:
        raise PromptsvError(
            f"The speaker system needs {MIN_BACKGROUND_SPEAKERS} background speakers with two or "
            f"more usable recordings each, but there are {found}. Add speakers (10 or more are "
            "advised), or check background/utt2spk."
        )
    each = int(np.clip(recordings / len(groups), LEAST_RECORDINGS, _MOST_RECORDINGS))
    return dict(sorted((key, n) for n, keys in enumerate(groups) for key in keys[:each]))


def train_supervectors(
    speakers: Speakers, cepstra: Reader, front_end: FrontEnd, band: Band
) -> BandModel:
    some = list(speakers)[:: 1 + len(speakers) // _FRAME_MODEL_RECORDINGS]
    frames = train_frame_model(list(map(cepstra, some)), front_end.mel_bins, band)
    stretches = _stretches(speakers, cepstra, front_end, band)
    rows, found = zip(*((row, frames.statistics(static)) for row, static in stretches), strict=True)
    labels = np.rec.fromrecords(rows, names=_LABELS)
    statistics = [np.array(each) for each in zip(*found, strict=True)]
    del found

    def fitted(which: np.ndarray) -> Subsystems:
        own = labels[which]
        voices = renumbered(own.speaker * (1 + len(_WARPS)) + own.warp)
        found = [Supervectors.fit(each[which], voices, own.is_enrolled) for each in statistics]
        return Subsystems(found, [])

    # The folds only show how scores spread, so they can do with fewer recordings.
    fewer = sampled_recordings(speakers, len(speakers), _FOLD_RECORDINGS)
    is_used, trials = np.isin(labels.recording, list(fewer)), []
    for fold in _folds(np.unique(labels.speaker)):
        is_out = np.isin(labels.speaker, fold)
        subsystems, own = fitted(is_used & ~is_out), is_used & is_out & (labels.warp == 0)
        embeddings = subsystems.extract([s[own] for s in statistics], [], np.zeros(own.sum()))
        trials.append(trials_of(subsystems, embeddings, labels[own]))
    calibrated = calibrate(np.rec.array(np.concatenate(trials)))
    return BandModel(frames, fitted(np.ones(len(labels), bool)), *calibrated, front_end)


def _stretches(
    speakers: Speakers, cepstra: Reader, front_end: FrontEnd, band: Band
) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The labels and cepstra of each. The narrow band enrolls by telephone too."""
    rng, is_few = np.random.default_rng(0), len({*speakers.values()}) <= _FEW_SPEAKERS
    warps = [warp_matrix(factor, front_end) for factor in _WARPS if is_few]
    for key, speaker in speakers.items():
        copies = cepstra(key)
        versions = [(0, copy, static) for copy, static in enumerate(copies)]
        for warp, matrix in enumerate(warps, 1):
            versions += [(warp, n, copies[n] @ matrix) for n in (0, min(warp, len(copies) - 1))]
        for warp, copy, static in versions:
            is_enrolled, is_long = copy <= (band is Band.NARROW), len(static) > _LONG_FRAMES
            if is_enrolled or not is_long:
                yield (key, speaker, is_enrolled, not is_long, warp), static
            if is_long:
                start = rng.integers(len(static) - (length := rng.integers(*_PIECE_FRAMES)))
                yield (key, speaker, False, True, warp), static[start : start + length]


def _folds(speakers: np.ndarray) -> Iterator[np.ndarray]:
    """Cross-validation, repeated where the speakers are few so that most pairs meet."""
    rng = np.random.default_rng(0)
    for _ in range(np.clip(_HELD_OUT_SPEAKERS // len(speakers), 1, _MOST_ROUNDS)):
        yield from np.array_split(rng.permutation(speakers), min(_FOLDS, len(speakers) // 2))


def excerpts(samples: np.ndarray, rate: int, key: int) -> list[np.ndarray]:
    """From the middle of a recording: as it is, degraded, and in the narrow band.

    That is a telephone line for every other recording, and else only the loss of the upper band.
    """
    rng = np.random.default_rng(key)
    length = int(rng.uniform(*_EXCERPT_SECONDS) * rate)
    plain = samples[max(0, len(samples) - length) // 2 :][:length]
    narrow = conform(narrow_copy(plain, rate), NARROW_FRONT_END.rate, rate)
    narrow = telephone_line(plain, rate, rng) if key % 2 else narrow
    return [plain, degraded_copy(plain, rate, key, 1), narrow]


def train_projection(
    speakers: Speakers, pretrained: np.ndarray, front_end: FrontEnd, window: str
) -> SpeakerModel:
    """`pretrained` [3 x recordings, d] are the vectors of each recording's `excerpts`."""
    vectors = unit(pretrained).reshape(len(speakers), 3, -1)
    subsystems = Subsystems([], [Projection.fit(np.concatenate(vectors[:, 1:] - vectors[:, :1]))])
    embeddings = subsystems.extract([], [pretrained], np.zeros(len(pretrained)))
    # Whether a band enrolls each of the excerpts, and whether it tests it.
    uses = {
        Band.WIDE: [(True, True), (False, True), (False, False)],
        Band.NARROW: [(True, False), (False, False), (True, True)],
    }

    def calibrated(band: Band) -> BandModel:
        rows = [(*recording, *use, 0) for recording in speakers.items() for use in uses[band]]
        trials = trials_of(subsystems, embeddings, np.rec.fromrecords(rows, names=_LABELS))
        return BandModel(None, subsystems, *calibrate(trials), front_end, window)

    return SpeakerModel({band: calibrated(band) for band in bands_at(front_end.rate)})
