"""The verifier's decision, with the dataset's other enrolled speakers as the store.

Unlike every other system it uses other people's enrollments, which NIST's and the papers'
protocols forbid. The score is how far the weaker part lies above its threshold, so 0 decides.
"""

from itertools import batched

import numpy as np

from promptsv.base.job_files import read_json
from promptsv.learning.calibration import least_margin
from promptsv.scoring.paths import first_unscorable
from promptsv.scoring.scores import Scores, joint_caveat
from promptsv.scoring.shard_job import ShardJob
from promptsv.scoring.thresholds import FALSE_ACCEPT_RATE
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.cohort import COHORT_SIZE, POOL_SIZE, Pool
from promptsv.speaker.trials import NEEDS, VoiceTrials
from promptsv.systems.methods import FEATURES, Method

_RECORDINGS_AT_ONCE = 512
_SMALL_COHORT = (
    f"Some trials have fewer than {COHORT_SIZE} peers, so their voice threshold is stricter. "
    f"Enroll {COHORT_SIZE + 2} speakers or more."
)


def _voice_thresholds(
    job: ShardJob, voice: VoiceTrials, band: Band, trials: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For these trials, which are all compared in this band: thresholds, and sizes of cohorts."""
    who = read_json(job.input("people"))
    everyone, of_recording = np.unique(who["of_model"]), np.array(who["of_recording"])
    some = np.sort(np.random.default_rng(0).permutation(everyone)[:POOL_SIZE])
    models = some[voice.has_band(some, band)]
    pool = Pool.of(voice.model.bands[band], band, voice.voices(models, band))
    keys, column = np.unique(job.trials.utterance[trials], return_inverse=True)
    tests = (voice.embeddings(batch, band) for batch in batched(keys, _RECORDINGS_AT_ONCE))
    grid = np.hstack([pool.scores(range(len(models)), own) for own in tests])
    thresholds, counts = np.empty(len(trials)), np.empty(len(trials), int)
    order = np.argsort(claims := job.trials.model[trials])
    for own in np.split(order, np.flatnonzero(np.diff(claims[order])) + 1):
        (claimed,) = voice.voices([model := claims[own[0]]], band)
        people = pool.people(claimed, models != who["of_model"][model])[: COHORT_SIZE + 1]
        # An imposter is not enrolled, so each answer's speaker goes. Where that is none of them the
        # last one goes, so that their count tells nothing of the trial's type.
        is_speaker = models[people, None] == of_recording[keys[column[own]]]
        kept = np.argsort(is_speaker, axis=0, kind="stable")[:-1]
        scores = grid[people[kept], column[own]]
        thresholds[own] = pool.thresholds(claimed, scores, job.system["false_accept_rate"])
        counts[own] = len(kept)
    return thresholds, counts


def login_margins(job: ShardJob) -> Scores:
    """The first part is a `speaker` system. One that needs prompts is left out without them."""
    voice, parts = VoiceTrials(job), list(map(Scores.load, job.inputs["part_scores"]))
    thresholds, counts = np.empty(len(job.trials)), np.empty(len(job.trials), int)
    for band, trials in voice.by_band().items():
        thresholds[trials], counts[trials] = _voice_thresholds(job, voice, band, trials)
    margins = least_margin(
        [part.score[job.has_features] for part in parts],
        [thresholds, *(part.threshold for part in parts[1:])],
    )
    unscorable = first_unscorable(*(part.unscorable[job.has_features] for part in parts))
    caveats = joint_caveat(parts), _SMALL_COHORT * bool(counts.min() < COHORT_SIZE)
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
