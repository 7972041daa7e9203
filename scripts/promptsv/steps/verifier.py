"""Export the verifier."""

import shutil
from contextlib import suppress
from dataclasses import asdict

from promptsv.errors import PromptsvError
from promptsv.lexicon.lexicon import Lexicon
from promptsv.pipeline.job import Job
from promptsv.pipeline.verifiers import keep_verifier
from promptsv.speaker.embedding import campplus
from promptsv.verifier.folder import EMBEDDING, LEXICON, TEXT, VOICE, write_manifest
from promptsv.verifier.prompts import choose_words, login_lexicon


def export(job: Job) -> None:
    lexicon, newest = Lexicon.load(job.input("lexicon")), job.outputs["made"].parent
    transcripts = [(str(u.speaker), u.text) for u in job.background.utterances if u.text]
    settings = {
        "text_front_end": asdict(job.front_end()),
        "embedding": None,  # unless it is to be fetched, and the folder holds no copy
        "prompt_words": choose_words(lexicon, transcripts),
    }
    if not (kept := newest.with_name("verifiers")).exists():  # The one in place has no copy.
        with suppress(PromptsvError):
            keep_verifier(newest, kept)
    with job.publishing() as folder:
        for part in (VOICE, TEXT):
            shutil.copytree(job.input(part), folder / part, ignore=shutil.ignore_patterns(".*"))
        login_lexicon(lexicon).save(folder / LEXICON)
        if job.inputs["embedding"] and job.params.fetched_embedding:
            campplus(job.input("embedding"))
            settings["embedding"] = {"name": job.params.fetched_embedding}
        elif job.inputs["embedding"]:
            shutil.copyfile(job.input("embedding"), folder / EMBEDDING)
        write_manifest(folder, settings)
        keep_verifier(folder, kept)
    job.outputs["made"].write_text(job.params.data_basis)
