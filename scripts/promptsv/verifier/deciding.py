"""Accept or reject one recording, and say why."""

from promptsv.base.unscorable import REJECTING_SCORE
from promptsv.learning.calibration import Threshold, joint_llr, joint_threshold
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.cohort import COHORT_SIZE
from promptsv.speaker.model import speech_seconds
from promptsv.verifier.analysis import LEAST_SPEECH_SECONDS, Analysis
from promptsv.verifier.cohorts import Cohorts
from promptsv.verifier.folder import Models
from promptsv.verifier.quality import damage, is_pulsed, is_steady
from promptsv.verifier.records import Kind
from promptsv.verifier.results import Reason, Verdict
from promptsv.verifier.voiceprints import Claim

_SPEECH = {Band.WIDE: "this voice", Band.NARROW: "this voice in the telephone band"}


def background_threshold(models: Models, false_accept_rate: float) -> Threshold:
    """The workflow's for `recommended`, which holds only among people like the background."""
    summaries = models.voice.wide.imposters, models.text.replays
    voice, text = (summary.threshold(false_accept_rate) for summary in summaries)
    strictest = max(voice, text, key=lambda part: part.llr)
    return Threshold(joint_threshold([voice.llr, text.llr]), strictest.caveat)


def cohort_notes(people: int, band: Band) -> tuple[str, ...]:
    if people >= COHORT_SIZE:
        return ()
    return (
        f"The store holds too few other people to compare {_SPEECH[band]} with ({people} of "
        f"{COHORT_SIZE}), so the voice threshold is stricter and rejects more right answers. "
        "Enroll more people, or add reference recordings from the same channel with "
        "`enroll --reference` (reference=True in Python).",
    )


def unscored(reason: Reason, models: Models, rate: float) -> Verdict:
    voice = models.voice.wide.imposters.threshold(rate).llr
    text, none = models.text.wrong_prompts.threshold(rate).llr, REJECTING_SCORE
    return Verdict(False, reason, none, max(voice, text), none, none, (), voice, text, 0, ())


def decide(analysis: Analysis, claim: Claim, prompt: str, cohorts: Cohorts, rate: float) -> Verdict:
    models = analysis.models
    if unusable := analysis.unusable():
        return unscored(unusable, models, rate)
    if (match := analysis.match(prompt)) is None:
        return unscored(Reason.TOO_SHORT, models, rate)
    band = claim.compared_band(analysis.speech)
    answer, claimed = analysis.speech.embedding(band), claim.voice(band)
    llrs = models.voice.bands[band].score([claimed], [answer]).item(), match.llr
    voice, text = (max(llr, REJECTING_SCORE + 1) for llr in llrs)
    pool, people = cohorts.around((Kind.VOICEPRINT, claim.name), band, claimed)
    of_voice = pool.thresholds(
        claimed, pool.scores(people[:COHORT_SIZE], answer[None]), rate
    ).item()
    of_text = models.text.wrong_prompts.threshold(rate).llr
    margin, reason = min(voice - of_voice, text - of_text), None

    if is_steady(analysis.spectrum) or speech_seconds(answer) < LEAST_SPEECH_SECONDS:
        reason = Reason.NO_SPEECH
    elif margin <= 0:
        reason = _reason(analysis, claim, is_voice=voice - of_voice <= text - of_text)
    score, words = float(joint_llr([voice, match.replay_llr])), analysis.words(prompt, match)
    scores, notes = (score, score - margin, voice, text), cohort_notes(len(people), band)
    return Verdict(reason is None, reason, *scores, words, of_voice, of_text, len(people), notes)


def _reason(analysis: Analysis, claim: Claim, is_voice: bool) -> Reason:
    damaged = damage(analysis.speech.samples, analysis.spectrum)
    if damaged is not Reason.TOO_NOISY and is_pulsed(analysis.spectrum):
        return Reason.NO_SPEECH
    if damaged or not is_voice:
        return damaged or Reason.WRONG_TEXT
    is_narrower = analysis.speech.band is Band.NARROW and Band.WIDE in claim.enrolled
    return Reason.NARROW_BAND if is_narrower else Reason.WRONG_VOICE
