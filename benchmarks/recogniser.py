"""A speech recogniser as the check of the words: python benchmarks/recogniser.py DATASET

It needs only PyTorch, Transformers and soundfile, so it can have an environment of its own. It
writes DATASET/wav2vec2/LIST.txt, which the part `results` then shows beside our systems.
"""

import csv
import sys
from functools import cache
from pathlib import Path

import soundfile
import torch
from transformers import AutoModelForCTC, AutoProcessor

MODEL = "facebook/wav2vec2-base-960h"


@torch.inference_mode()
def main(dataset):
    model, processor = AutoModelForCTC.from_pretrained(MODEL), AutoProcessor.from_pretrained(MODEL)
    lines = (dataset / "eval/wav.scp").read_text().splitlines()
    files = dict(line.split(maxsplit=1) for line in lines)

    @cache
    def log_posteriors(utterance):
        samples, rate = soundfile.read(dataset / files[utterance], dtype="float32")
        given = processor(audio=samples, sampling_rate=rate, return_tensors="pt")
        return model(**given).logits[0].log_softmax(-1)

    @cache
    def score(utterance, prompt):
        """The prompt's CTC log likelihood, less that of the best path."""
        logs = log_posteriors(utterance)
        letters = torch.tensor(processor.tokenizer(prompt.upper()).input_ids)
        lengths, blank = ([len(logs)], [len(letters)]), model.config.pad_token_id
        loss = torch.nn.functional.ctc_loss(logs, letters, *lengths, blank, reduction="sum")
        return max(float(-loss - logs.max(-1).values.sum()), -1e4)

    (dataset / "wav2vec2").mkdir(exist_ok=True)
    for path in sorted(dataset.glob("trials/*.tsv")):
        with path.open() as trials, (dataset / f"wav2vec2/{path.stem}.txt").open("w") as scores:
            for row in csv.DictReader(trials, dialect="excel-tab"):
                own = score(row["utterance"], row["prompt"])
                print(row["model"], row["utterance"], own, file=scores)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
