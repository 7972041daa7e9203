"""Whether a system takes no notice of the prompt, or of the speaker, as its scores show.

Reading this from the scores serves outside systems and fusions as well as our own.
"""

import numpy as np

from promptsv.data.trials import TrialList, TrialType
from promptsv.scoring.scores import Scores

_SAMPLED_TRIALS = 200_000


def ignored_types(trials: TrialList, system: Scores) -> dict[TrialType, str]:
    """The type of trial that the system cannot tell from a target, and what it ignores."""
    if trials.prompt is None:
        return {}
    is_sampled = trials.utterance % (1 + len(trials) // _SAMPLED_TRIALS) == 0
    sample = np.flatnonzero(is_sampled & (system.unscorable == 0))

    def ignores(varied: np.ndarray, fixed: np.ndarray) -> bool:
        """Whether a recording's trials that differ only in `varied` all get the same score."""
        key = fixed[sample].astype(np.int64) * len(trials.utterances) + trials.utterance[sample]
        order = np.argsort(key)
        are_twins = (np.diff(key[order]) == 0) & (np.diff(varied[sample[order]]) != 0)
        return are_twins.any() and not np.diff(system.score[sample[order]])[are_twins].any()

    prompt, speaker = ignores(trials.prompt, trials.model), ignores(trials.model, trials.prompt)
    if prompt == speaker:  # One that ignores both is broken, which its figures should show.
        return {}
    return {TrialType.TARGET_WRONG: "prompt"} if prompt else {TrialType.IMPOSTER_CORRECT: "speaker"}
