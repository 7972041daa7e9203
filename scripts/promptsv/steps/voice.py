"""Train and calibrate the voice model."""

import logging
from collections.abc import Sequence

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FrontEnd
from promptsv.inputs.dataset import Utterance
from promptsv.speaker.background import MOST_FRAMES, chosen_recordings
from promptsv.speaker.model import SpeakerModel
from promptsv.speaker.training import Recording, train_speaker_model
from promptsv.steps.degraded import BackgroundCopies


def train_voice(
    utterances: Sequence[Utterance],
    copies: BackgroundCopies,
    embeddings: MatrixStore | None,
    front_end: FrontEnd,
) -> SpeakerModel:
    def recording(key: int, speaker: int) -> Recording:
        cepstra = [static[:MOST_FRAMES].copy() for static in copies[key]]
        return Recording(key, speaker, cepstra, embeddings[key] if embeddings else None)

    chosen = chosen_recordings({key: utterances[key].speaker for key in copies.clean.frames})
    model = train_speaker_model([recording(*item) for item in chosen.items()], front_end)
    logging.getLogger("promptsv").debug("%d recordings gave %s", len(chosen), model.calibration)
    return model
