"""The verifier's decision, with the dataset's other enrolled speakers as peers.

Unlike every other system it uses other people's enrollments, which NIST's and the papers'
protocols forbid. The score is how far the weaker part lies above its threshold, so 0 decides.
"""

import numpy as np

from promptsv.calibration import least_margin
from promptsv.scoring.paths import first_unscorable
from promptsv.scoring.scores import Scores, joint_caveat
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.peers import ENOUGH_PEERS, MOST_PEERS, Peers, by_person
from promptsv.speaker.trials import NEEDS, VoiceTrials
from promptsv.systems.methods import FEATURES, Method

_RECORDINGS_AT_ONCE = 512
_FEW_PEERS = (
    f"Some trials have fewer than {ENOUGH_PEERS} peers, so their voice threshold is the stricter "
    f"one. Enroll {ENOUGH_PEERS + 2} speakers or more."
)


def _without_speaker(llrs: np.ndarray, is_speaker: np.ndarray) -> np.ndarray:
    """[people, answers] without each answer's own speaker, since an imposter is never enrolled.

    Where that is no peer the last one goes, so that the count tells nothing of the trial's type.
    """
    if not len(llrs):
        return np.zeros(is_speaker.shape)
    dropped = np.where(is_speaker.any(axis=0), is_speaker.argmax(axis=0), len(llrs) - 1)
    kept = np.arange(len(llrs) - 1)[:, None]
    return np.take_along_axis(llrs, kept + (kept >= dropped), axis=0)


def _voice_thresholds(
    job: ShardJob, voice: VoiceTrials, band: Band, trials: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For these trials, which are all compared in this band: thresholds, and numbers of peers."""
    with np.load(job.input("people")) as who:
        everyone, of_model, of_recording = who["peers"], who["of_model"], who["of_recording"]
    models = np.array([m for m in everyone if band in voice.voiceprints.bands(m)][:MOST_PEERS], int)
    peers = Peers(voice.model.bands[band], band, voice.voices(models, band))
    keys, column = np.unique(job.trials.utterance[trials], return_inverse=True)
    batches = np.array_split(keys, 1 + len(keys) // _RECORDINGS_AT_ONCE)
    llrs = np.hstack([peers.llrs(voice.rows(batch, band)) for batch in batches])
    is_speaker = models[:, None] == of_recording[keys]
    thresholds, counts = np.empty(len(trials)), np.empty(len(trials), int)
    order = np.argsort(claims := job.trials.model[trials])
    for own in np.split(order, np.flatnonzero(np.diff(claims[order])) + 1):
        claimed = voice.voiceprints.voice(int(claims[own[0]]), band)
        people = peers.people(claimed, allowed=models != of_model[claims[own[0]]])
        spoke = by_person(is_speaker[:, column[own]], people)
        grids = llrs[:, column[own]], peers.excess(claimed)
        scores, excess = (_without_speaker(by_person(grid, people), spoke) for grid in grids)
        rate = job.system["false_accept_rate"]
        thresholds[own], counts[own] = peers.thresholds(claimed, scores, excess, rate)
    return thresholds, counts


def login_margins(job: ShardJob) -> Scores:
    """The first part is a `speaker` system. One that needs prompts is left out without them."""
    voice, parts = VoiceTrials.of(job), list(map(Scores.load, job.inputs["part_scores"]))
    thresholds, counts = np.empty(len(job.trials)), np.empty(len(job.trials), int)
    for band, trials in voice.by_band(job.trials).items():
        thresholds[trials], counts[trials] = _voice_thresholds(job, voice, band, trials)
    margins = least_margin(
        [part.score[job.has_features] for part in parts],
        [thresholds, *(part.threshold for part in parts[1:])],
    )
    unscorable = first_unscorable(*(part.unscorable[job.has_features] for part in parts))
    caveats = joint_caveat(parts), _FEW_PEERS * bool(counts.min() < ENOUGH_PEERS)
    return Scores.of(margins, unscorable, 0.0, " ".join(filter(None, caveats)))


METHOD = Method(
    login_margins,
    needs=(*FEATURES, *NEEDS, "people", "part_scores"),
    needs_prompts=False,
    options=FALSE_ACCEPT_RATE | {"parts": []},
    names={},
    needs_calibrated_parts=True,
    first_part="speaker",
)
