"""Choose a background's lexicon."""

from pathlib import Path

from promptsv.inputs.lexicon import choose_lexicon
from promptsv.steps.job import Job
from promptsv.steps.recordings import background_utterances


def make_lexicon(job: Job) -> None:
    source = job.settings["lexicon"]
    texts = [utterance.text for utterance in background_utterances(job) if utterance.text]
    file = source["file"] and Path(source["file"])
    choose_lexicon(file, texts, source["units"], source["keep_stress"]).save(job.outputs["lexicon"])
