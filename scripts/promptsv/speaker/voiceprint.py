"""A person's voice in each band that their recordings allow."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from promptsv.speaker.bandwidth import Band
from promptsv.speaker.model import Voice, speech_seconds
from promptsv.speaker.speech import Speech

type Voiceprint = Mapping[Band, Voice]

_ANSWER_SECONDS, _MOST_ANSWERS = 4, 3
_HALVED_SECONDS = 10


def make_voiceprint(recordings: Sequence[Speech], bands: Container[Band] = Band) -> Voiceprint:
    """The wide band takes the wideband recordings, unless they are the lesser part."""
    model = recordings[0].extractor.model
    if model.has_one_space and recordings[0].seconds >= _HALVED_SECONDS:
        recordings = parts_of(recordings)  # A lone one's halves are needed anyway, and say as much.
    wide = [speech for speech in recordings if speech.band is Band.WIDE]
    has_wide = 2 * sum(own.seconds for own in wide) >= sum(own.seconds for own in recordings)
    used = {Band.WIDE: wide if has_wide else [], Band.NARROW: recordings}
    return {b: enroll_voice(b, used[b]) for b in model.bands if used[b] and b in bands}


def parts_of(recordings: Sequence[Speech]) -> Sequence[Speech]:
    """Two or more stretches that can be compared with each other."""
    return recordings if len(recordings) > 1 else recordings[0].halves


def enroll_voice(band: Band, recordings: Sequence[Speech]) -> Voice:
    models = recordings[0].extractor.model
    model, enroll = models.bands[band], models.bands[band].subsystems.enroll

    def embeddings(stretches: Sequence[Speech]) -> list[np.ndarray]:
        return [own.embedding(own.band if models.has_one_space else band) for own in stretches]

    # Wideband speech counts in the narrow band both as it is and by telephone.
    wide = [speech for speech in recordings if speech.band is Band.WIDE and band is Band.NARROW]
    voice = enroll(
        embeddings(recordings) + [own.narrow_embedding(by_telephone=True) for own in wide]
    )
    voice.vector[-1] = sum(map(speech_seconds, embeddings(recordings)))
    if len(recordings) == 1 and recordings[0].seconds < 1:  # too short to halve
        return voice
    own = embeddings(parts := parts_of(recordings))
    pairs = model.subsystems.similarity(own, own)[np.triu_indices(len(own), 1)]
    alike = max(float(pairs.mean()), 0.01)
    reliability = len(own) * alike / (1 + (len(own) - 1) * alike)  # by Spearman and Brown
    if not model.frames:
        return replace(voice, reliability=reliability)
    own_llrs = [
        model.score([enroll(own[:n] + own[n + 1 :])], [answer.embedding(band)])
        for n, answer in enumerate(map(_answer, parts[:_MOST_ANSWERS]))
    ]
    return replace(voice, own_llr=float(np.mean(own_llrs)), reliability=reliability)


def _answer(speech: Speech) -> Speech:
    """About as much of it as the answer to a prompt lasts."""
    spare = speech.seconds - _ANSWER_SECONDS
    return speech.stretch(spare / 2, _ANSWER_SECONDS) if spare > _ANSWER_SECONDS / 2 else speech
