"""Fuse and calibrate the subsystems' scores, from trials among held-out background speakers."""

import logging
from collections.abc import Iterator

import numpy as np

from promptsv.learning.calibration import Calibration, NontargetSummary
from promptsv.speaker.model import Subsystems
from promptsv.speaker.vectors import renumbered

_ENROLLED_RECORDINGS = (3, 10, 3, 10)  # at most, in each turn
_EQUAL_WEIGHTS_SPEAKERS = 10  # The prior of equal weights counts as this many speakers.
_UBM_TRUST = 0.6  # Its supervector follows the session more than single sessions can show.
_NEAREST_IMPOSTERS = 1 / 4
_SPEAKERS_A_DOUBLE = 10  # At most one in this many is taken for another's second name.

type Stretches = np.recarray  # of speech: recording, speaker, is_enrolled, is_test
type Trials = np.recarray  # each subsystem's score, and the speakers who were claimed and who spoke


def trials_of(subsystems: Subsystems, embeddings: np.ndarray, labels: Stretches) -> Trials:
    """Enroll each speaker from few and from many recordings in turn, and test on all others."""

    def enrollments() -> Iterator[np.ndarray]:
        for speaker in np.unique(labels.speaker):
            own = np.unique(labels.recording[labels.speaker == speaker])
            for turn, most in enumerate(_ENROLLED_RECORDINGS):
                rolled = np.roll(own, turn * len(own) // len(_ENROLLED_RECORDINGS))
                yield np.isin(labels.recording, rolled[: min(most, max(1, len(own) * 3 // 4))])

    enrolled = np.array(list(enrollments()))
    voices = [subsystems.enroll(embeddings[own & labels.is_enrolled]) for own in enrolled]
    scores = subsystems.score(voices, embeddings)
    voice, test = np.nonzero(~enrolled & labels.is_test)
    claimed, spoke = labels.speaker[enrolled.argmax(axis=1)][voice], labels.speaker[test]
    fields = [("scores", float, scores.shape[2:]), ("claimed", int), ("spoke", int)]
    return np.rec.fromarrays([scores[voice, test], claimed, spoke], fields)


def calibrate(trials: Trials) -> tuple[Calibration, NontargetSummary]:
    speakers, is_target = len(np.unique(trials.claimed)), trials.claimed == trials.spoke
    targets, imposters = trials.scores[is_target], trials[~is_target]
    imposters = _nearest(imposters[~_of_one_person(imposters, targets.sum(axis=1), speakers)])
    fusion, pairs = _fusion(targets, imposters.scores, speakers), int(_pairs(imposters).max()) + 1
    return fusion, NontargetSummary.of(fusion(imposters.scores), speakers, pairs)


def _fusion(targets: np.ndarray, imposters: np.ndarray, speakers: int) -> Calibration:
    """No subsystem counts against itself, and with few speakers all count more alike."""
    spread = imposters.std(axis=0) + 1e-9
    learnt = np.maximum(Calibration.fit(targets, imposters, speakers).weights * spread, 1e-9)
    shares = speakers * learnt / learnt.sum() + _EQUAL_WEIGHTS_SPEAKERS / len(learnt)
    shares[1:] *= _UBM_TRUST
    weights = (shares / spread)[:, None]
    scale = Calibration.fit(targets @ weights, imposters @ weights, speakers)
    return Calibration((scale.weights[0] * weights[:, 0]).tolist(), scale.offset)


def _pairs(trials: Trials) -> np.ndarray:
    """A number for each trial's two speakers, whichever of them spoke."""
    first, second = np.sort([trials.claimed, trials.spoke], axis=0)
    return renumbered(first * (second.max() + 1) + second)


def _means(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.bincount(groups, scores.sum(axis=1)) / np.bincount(groups)


def _of_one_person(imposters: Trials, targets: np.ndarray, speakers: int) -> np.ndarray:
    """Trials of two speakers who match each other as well as people match themselves.

    Corpora do hold one person under two names, and that one pair would set the threshold. Many
    such pairs mean a weak model instead, and then all of them count.
    """
    pair = _pairs(imposters)
    doubles = np.flatnonzero(_means(pair, imposters.scores) > np.quantile(targets, 0.25))
    if not 0 < len(doubles) <= speakers // _SPEAKERS_A_DOUBLE:
        return np.zeros(len(pair), bool)
    logging.getLogger(__name__).warning(
        "Pairs of background speakers that sound like one person, and so do not count as "
        "imposters for the threshold: %d. Check background/utt2spk.",
        len(doubles),
    )
    return np.isin(pair, doubles)


def _nearest(imposters: Trials) -> Trials:
    """Those of each speaker's nearest others, since real imposters resemble their target."""
    near = np.zeros(len(imposters), bool)
    for speaker in np.unique(imposters.claimed):
        rows = np.flatnonzero(imposters.claimed == speaker)
        others = renumbered(imposters.spoke[rows])
        ranking = np.argsort(-_means(others, imposters.scores[rows]))
        near[rows] = np.isin(others, ranking[: int(np.ceil(_NEAREST_IMPOSTERS * len(ranking)))])
    return imposters[near].view(np.recarray)
