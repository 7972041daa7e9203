"""`text` with and without pitch, on Mandarin words that differ mostly in their tones."""

import csv
from itertools import product

from benchmarks.results import read_metrics
from harness.running import snakemake
from promptsv.audio.clip import Clip
from promptsv.corpora.writing import trials_path, write_data_dir, write_enrollments
from promptsv.data.dataset import Utterance

# By their numbers in DSPSpeech-20. Each pair of neighbours is a minimal pair.
WORDS = {1: "语音", 2: "语言", 4: "中国", 5: "总工", 6: "北京", 7: "背景"}
WORDS |= {8: "上海", 9: "商行", 10: "复旦", 11: "饭店"}
TAKES = 3, 7, 11, 15


def write_pairs(corpus, dataset):
    """Each word is prompted as itself and as its partner. Every second speaker is in a group."""
    words = list(WORDS.values())
    partners = {word: words[place ^ 1] for place, word in enumerate(words)}
    utterances, enrollments, rows = [], {}, [["model", "utterance", "prompt", "type", "group"]]
    for place, folder in enumerate(sorted((corpus / "speech_data").iterdir())):
        speaker, group = f"s{place}", ("odd", "even")[place % 2]
        enrollments[speaker] = [speaker]  # which `text` does not use
        utterances.append(Utterance(speaker, Clip(f"{folder}/{folder.name}-00-01.wav"), speaker))
        for (number, word), take in product(WORDS.items(), TAKES):
            path = folder / f"{folder.name}-{number:02}-{take:02}.wav"
            utterances.append(Utterance(path.stem, Clip(str(path)), speaker))
            rows.append([speaker, path.stem, word, "target-correct", group])
            rows.append([speaker, path.stem, partners[word], "target-wrong", group])
    write_data_dir(dataset / "eval", utterances, {})
    write_enrollments(dataset, enrollments)
    with trials_path(dataset, "pairs").open("w") as file:
        csv.writer(file, dialect="excel-tab").writerows(rows)


def main(corpus, background, folder):
    write_pairs(corpus, dataset := folder / "pairs")
    entry = {"path": str(dataset), "background": [{"path": str(background)}], "systems": ["text"]}
    settings = {"datasets": {"pairs": entry}, "systems": {"text": {"pitch": [True, False]}}}
    snakemake(folder, settings, "metrics")
    columns = ["system", "group", "eer", "false_accept", "false_reject", "targets"]
    print(read_metrics(folder, dataset)[columns].round(1).to_string(index=False))
