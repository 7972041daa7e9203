"""Make a voiceprint, and judge the recordings that it is made from."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from kaldi_local.session import Session
from promptsv.audio.given import Audio, name_of, samples_of
from promptsv.base.limits import MAX_SECONDS, MAX_TRANSCRIPT_WORDS
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import speech_seconds
from promptsv.speaker.two_voices import second_voice
from promptsv.speaker.voiceprint import Voiceprint, make_voiceprint, parts_of
from promptsv.verifier.analysis import Analysis, check_text
from promptsv.verifier.errors import BadInput
from promptsv.verifier.folder import Models
from promptsv.verifier.prompts import SMALL_VOCABULARY
from promptsv.verifier.quality import damage
from promptsv.verifier.results import Reason

MOST_RECORDINGS = 200
_LEAST_SECONDS, _ADVISED_SECONDS = 2, 6
# Below the first LLR a text is doubtful, and below the second it is wrong.
_DOUBTFUL_TEXT, _WRONG_TEXT = 0, -3


def checked_voiceprint(
    models: Models, session: Session, audio: list[Audio], texts: list[str]
) -> tuple[Voiceprint, list[str]]:
    """With notes. The texts only check the recordings: the voiceprint is the same without them."""
    if not 0 < len(audio) <= MOST_RECORDINGS:
        raise BadInput(f"There are {len(audio)} recordings. Give 1 to {MOST_RECORDINGS}.")
    if len(texts) not in (0, len(audio)):
        raise BadInput(
            f"The numbers of recordings ({len(audio)}) and texts ({len(texts)}) differ. "
            "Give one text for each recording, or none."
        )
    names = [name_of(own, number) for number, own in enumerate(audio)]
    for name, text in zip(names, texts, strict=False):
        check_text(models.lexicon, text, f"The text of {name}", MAX_TRANSCRIPT_WORDS)
    speech, faults, notes = [], list[str](), list[str]()
    for name, own, text in zip_longest(names, audio, texts):
        analysis = Analysis(models, session, samples_of(own, models.voice.rate, MAX_SECONDS))
        try:
            notes += check_recording(analysis, name, text)
            speech.append(analysis.speech)
        except BadInput as fault:
            faults.append(str(fault))
    if faults:
        raise BadInput("\n".join(faults))

    voiceprint = make_voiceprint(speech)
    seconds = speech_seconds(next(iter(voiceprint.values())).vector)
    notes += [*_judge_amount(seconds), *_unsaid_words(models, texts)]
    # Recordings of different bands would differ by that alone.
    band = Band.WIDE if all(own.band is Band.WIDE for own in speech) else Band.NARROW
    parts = [part.embedding(band) for part in parts_of(speech)]
    if others := second_voice(models.voice.bands[band], parts):
        raise BadInput(_two_voices(names, others))
    return voiceprint, notes


def check_recording(analysis: Analysis, name: str, text: str | None) -> list[str]:
    """Notes on a recording that can be enrolled. Raises `BadInput` for one that cannot."""
    if reason := analysis.lack_of_speech():
        fault = "is too short" if reason is Reason.TOO_SHORT else "holds no speech"
        raise BadInput(f"{name} {fault}. Record it again.")
    notes = []
    if damaged := damage(analysis.speech.samples, analysis.spectrum):
        notes.append(f"{name} is {damaged}. A cleaner recording would make a better voiceprint.")
    if text:
        match = analysis.match(text)
        if match is None or match.llr < _WRONG_TEXT:
            raise BadInput(f"{name} does not match its text. Record it again.")
        if match.llr < _DOUBTFUL_TEXT:
            worst = min(analysis.words(text, match), key=lambda word: word.score)
            notes.append(f"{name} may not match its text, least of all at {worst.word!r}.")
    return notes


def _two_voices(names: Sequence[str], others: Sequence[int]) -> str:
    remedy = "Enroll one person, with recordings from one place and microphone."
    if len(names) == 1:
        return f"The two halves of {names[0]} do not sound like one person. {remedy}"
    odd = ", ".join(names[number] for number in others)
    return f"The recordings do not sound like one person. Unlike the rest: {odd}. {remedy}"


def _judge_amount(seconds: float) -> Iterator[str]:
    advice = f"Add recordings, to {_ADVISED_SECONDS} s of speech or more."
    seconds = round(seconds, 1)
    if seconds < _LEAST_SECONDS:
        raise BadInput(f"{seconds:.1f} s is too little speech for a voiceprint. {advice}")
    if seconds < _ADVISED_SECONDS:
        yield f"{seconds:.1f} s is too little speech for the best accuracy. {advice}"


def _unsaid_words(models: Models, texts: Sequence[str]) -> Iterator[str]:
    """Only of a small vocabulary, such as the digits, can a person be asked to say all."""
    if texts and len(models.prompt_words) <= SMALL_VOCABULARY:
        said = {word for text in texts for word in models.lexicon.words(text)}
        if unsaid := [w for w in models.prompt_words if not said >= {*models.lexicon.words(w)}]:
            yield f"Prompts use words that were never said: {', '.join(unsaid)}. Add them."
