"""Compile the graphs of a list's prompts."""

from kaldi_local.graphs import GraphFile, compile_prompts
from kaldi_local.model import Hmm
from promptsv.inputs.lexicon import Lexicon
from promptsv.pronouncing import pronounce
from promptsv.steps.job import Job, read_json


def make_prompt_graphs(job: Job) -> None:
    lexicon = Lexicon.load(job.input("lexicon"))
    pronounced = [
        pronounce(lexicon, text) for text in read_json(job.input("trials") / "prompts.json")
    ]
    GraphFile.write(
        job.outputs["graphs"], compile_prompts(Hmm.load(job.input("model")), pronounced)
    )
