"""Calibrate the subsystems' scores, from trials among held-out background speakers."""

import logging
from collections.abc import Iterator

import numpy as np

from promptsv.learning.calibration import Calibration, NontargetSummary
from promptsv.speaker.model import Subsystems
from promptsv.speaker.vectors import renumbered

_ENROLLED_RECORDINGS = (3, 10, 3, 10)  # at most, in each turn
_WEIGHTS = np.array([1, 0.4])  # The UBM's supervector follows the session more than the DNN's.
_NEAREST_IMPOSTERS = 1 / 4
_SPEAKERS_A_DOUBLE = 10  # At most one in this many is taken for another's second name.

type Stretches = np.recarray  # of speech: recording, speaker, is_enrolled, is_test
type Trials = np.recarray  # score, and the speakers who were claimed and who spoke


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
    claimed, fused = labels.speaker[enrolled.argmax(axis=1)], scores @ _WEIGHTS[: scores.shape[2]]
    columns = [fused[voice, test], claimed[voice], labels.speaker[test]]
    return np.rec.fromarrays(columns, names="score,claimed,spoke")


def calibrate(trials: Trials, subsystems: int = 1) -> tuple[Calibration, NontargetSummary]:
    speakers, is_target = len(np.unique(trials.claimed)), trials.claimed == trials.spoke
    targets, imposters = trials.score[is_target], trials[~is_target]
    imposters = _nearest(imposters[~_of_one_person(imposters, targets, speakers)])
    scale = Calibration.fit(targets[:, None], imposters.score[:, None], speakers)
    llrs, pairs = scale(imposters.score[:, None]), int(_pairs(imposters).max()) + 1
    weights = (scale.weights[0] * _WEIGHTS[:subsystems]).tolist()
    return Calibration(weights, scale.offset), NontargetSummary.of(llrs, speakers, pairs)


def _pairs(trials: Trials) -> np.ndarray:
    """A number for each trial's two speakers, whichever of them spoke."""
    first, second = np.sort([trials.claimed, trials.spoke], axis=0)
    return renumbered(first * (second.max() + 1) + second)


def _means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)


def _of_one_person(imposters: Trials, targets: np.ndarray, speakers: int) -> np.ndarray:
    """Trials of two speakers who match each other as well as people match themselves.

    Corpora do hold one person under two names, and that one pair would set the threshold. Many
    such pairs mean a weak model instead, and then all of them count.
    """
    pair = _pairs(imposters)
    doubles = np.flatnonzero(_means(pair, imposters.score) > np.quantile(targets, 0.25))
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
        ranking = np.argsort(-_means(others, imposters.score[rows]))
        near[rows] = np.isin(others, ranking[: int(np.ceil(_NEAREST_IMPOSTERS * len(ranking)))])
    return imposters[near].view(np.recarray)
