"""Train and calibrate the voice model."""

import logging

from kaldi_local.archives import MatrixStore
from kaldi_local.features import FrontEnd
from promptsv.speaker.background import MOST_FRAMES, chosen_recordings
from promptsv.speaker.training import Recording, train_speaker_model
from promptsv.steps.degraded import BackgroundCopies
from promptsv.steps.job import Job, read_json
from promptsv.steps.recordings import background_utterances


def train_voice(job: Job) -> None:
    front_end = FrontEnd(read_json(job.input("rate")), **job.settings["front_end"])
    utterances, copies = background_utterances(job), BackgroundCopies(job)
    archives = job.inputs.get("background_embeddings")
    embeddings = MatrixStore(archives) if archives else None

    def recording(key: int, speaker: int) -> Recording:
        cepstra = [static[:MOST_FRAMES].copy() for static in copies[key]]
        return Recording(key, speaker, cepstra, embeddings[key] if embeddings else None)

    chosen = chosen_recordings({key: utterances[key].speaker for key in copies.clean.frames})
    model = train_speaker_model([recording(*item) for item in chosen.items()], front_end)
    logging.getLogger("promptsv").debug("%d recordings gave %s", len(chosen), model.calibration)
    model.save(job.outputs["voice_model"])
