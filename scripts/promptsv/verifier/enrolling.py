"""Make a voiceprint, and judge the recordings that it is made from."""

from collections.abc import Iterator, Sequence

import numpy as np

from kaldi_local.session import Session
from promptsv.errors import PromptsvError
from promptsv.inputs import limits
from promptsv.inputs.audio import unusable_reason
from promptsv.inputs.given_audio import Audio, name_of, samples_of
from promptsv.speaker.model import speech_seconds
from promptsv.unscorable import Unscorable
from promptsv.verifier.analysis import Analysis, check_text
from promptsv.verifier.folder import Models
from promptsv.verifier.prompts import SMALL_VOCABULARY
from promptsv.verifier.results import Enrollment

MOST_RECORDINGS = 200
_LEAST_SECONDS, _ADVISED_SECONDS = 2, 6
# Below the first LLR a text is doubtful, and below the second it is wrong.
_DOUBTFUL_TEXT, _WRONG_TEXT = 0, -3
_LEAST_OWN_LLR = 4


def make_voiceprint(
    models: Models, session: Session, recordings: Sequence[Audio], texts: Sequence[str]
) -> tuple[np.ndarray, Enrollment]:
    """The texts only check the recordings: the voiceprint is the same without them."""
    _check_counts(len(recordings), len(texts))
    rate, representations, faults, notes = models.voice_front_end.rate, [], [], []
    for number, audio in enumerate(recordings):
        name = name_of(audio, number)
        if texts:
            what = f"The text of {name}"
            check_text(models.lexicon, texts[number], what, limits.MAX_TRANSCRIPT_WORDS)
        analysis = Analysis(models, session, samples_of(audio, rate, limits.MAX_SECONDS))
        unusable = unusable_reason(analysis.samples, rate)
        if unusable or analysis.is_speechless:
            what = "is too short" if unusable is Unscorable.TOO_SHORT else "holds no speech"
            faults.append(f"{name} {what}. Record it again, or leave it out.")
            continue
        representations.append(analysis.representation)
        if not texts:
            continue
        match = analysis.match(texts[number])
        if match is None or match.llr < _WRONG_TEXT:
            faults.append(f"{name} does not match its text. Correct the text, or record it again.")
        elif match.llr < _DOUBTFUL_TEXT:
            worst = min(match.words, key=lambda word: word.score)
            notes.append(f"{name} may not match its text, least of all at {worst.word!r}.")
    if faults:
        raise PromptsvError("\n".join(faults))
    voiceprint = models.voice.enroll(representations)
    seconds = speech_seconds(voiceprint)
    notes += [*_judge_amount(seconds), *_unsaid_words(models, texts)]
    if models.voice.score([voiceprint], representations).max() < _LEAST_OWN_LLR:
        raise PromptsvError(
            "This voiceprint would reject even its own recordings. That happens when the person is "
            "one of the verifier's background speakers, whom it compares every voice with. "
            "Train the verifier without this person."
        )
    return voiceprint, Enrollment(seconds, tuple(notes))


def _check_counts(recordings: int, texts: int) -> None:
    if not 0 < recordings <= MOST_RECORDINGS:
        raise PromptsvError(f"There are {recordings} recordings. Give 1 to {MOST_RECORDINGS}.")
    if texts not in (0, recordings):
        raise PromptsvError(
            f"The numbers of recordings ({recordings}) and texts ({texts}) differ. "
            "Give one text for each recording, or none."
        )


def _judge_amount(seconds: float) -> Iterator[str]:
    advice = f"Add recordings, to {_ADVISED_SECONDS} s of speech or more."
    seconds = round(seconds, 1)
    if seconds < _LEAST_SECONDS:
        raise PromptsvError(f"{seconds:.1f} s is too little speech for a voiceprint. {advice}")
    if seconds < _ADVISED_SECONDS:
        yield f"{seconds:.1f} s is too little speech for the best accuracy. {advice}"


def _unsaid_words(models: Models, texts: Sequence[str]) -> Iterator[str]:
    """Only of a small vocabulary, such as the digits, can a person be asked to say all."""
    if texts and len(models.prompt_words) <= SMALL_VOCABULARY:
        said = {word for text in texts for word in models.lexicon.words(text)}
        if unsaid := [w for w in models.prompt_words if not said >= {*models.lexicon.words(w)}]:
            yield f"Prompts use words that were never said: {', '.join(unsaid)}. Add them."
