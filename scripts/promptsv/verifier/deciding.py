"""Accept or reject one recording, and say why."""

import numpy as np

from promptsv.calibration import Threshold, joint_llr, joint_threshold
from promptsv.inputs.audio import unusable_reason
from promptsv.scoring.scores import Scores
from promptsv.unscorable import REJECTING_SCORE, Unscorable
from promptsv.verifier.analysis import Analysis
from promptsv.verifier.folder import Models
from promptsv.verifier.results import Reason, Verdict


def choose_threshold(models: Models, false_accept_rate: float) -> Threshold:
    """One that holds the rate both for imposters and for wrong prompts."""
    summaries = models.voice.imposters, models.text.wrong_prompts
    parts = [summary.threshold(false_accept_rate) for summary in summaries]
    strictest = max(parts, key=lambda part: part.llr)
    return Threshold(joint_threshold([part.llr for part in parts]), strictest.caveat)


def _unscored(reason: Reason, threshold: float) -> Verdict:
    return Verdict(False, reason, REJECTING_SCORE, threshold, REJECTING_SCORE, REJECTING_SCORE, ())


def decide(analysis: Analysis, voiceprint: np.ndarray, prompt: str, threshold: float) -> Verdict:
    models = analysis.models
    if unusable := unusable_reason(analysis.samples, models.voice_front_end.rate):
        short = unusable is Unscorable.TOO_SHORT
        return _unscored(Reason.TOO_SHORT if short else Reason.NO_SPEECH, threshold)
    if (match := analysis.match(prompt)) is None:
        return _unscored(Reason.TOO_SHORT, threshold)
    llrs = np.append(models.voice.score([voiceprint], [analysis.representation]), match.llr)
    parts = Scores.of(llrs).score.astype(np.float64)
    score, (voice, text) = float(joint_llr(list(parts))), parts.tolist()
    reason: Reason | None
    if analysis.is_speechless:
        reason = Reason.NO_SPEECH
    elif score > threshold:
        reason = None
    else:
        reason = Reason.WRONG_VOICE if voice < text else Reason.WRONG_TEXT
    return Verdict(reason is None, reason, score, threshold, voice, text, match.words)
