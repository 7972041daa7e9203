"""The verifier's speed on one core, through the API and the command, and what it leaks."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile

from benchmarks.timing import usage_of
from promptsv import Verifier
from promptsv.inputs.audio import duration, read_audio
from promptsv.inputs.dataset import read_data_dir, read_enrollments
from promptsv.speaker.embedding import FILTER_BANKS, Embedder
from tests.wrong_answers import RATE


def _median_ms(call, times=40):
    found = []
    for _ in range(times):
        start = time.perf_counter()
        call()
        found.append(time.perf_counter() - start)
    return 1000 * np.median(found)


def _held():
    own = psutil.Process()
    every = [own, *own.children(recursive=True)]
    megabytes = sum(process.memory_info().rss for process in every) / 1e6
    return f"{megabytes:.0f} MB, {len(every)} processes, {own.num_fds()} open files"


def main(folder, dataset, embedding_model=None, calls=10_000):
    utterances = read_data_dir(dataset / "eval")
    answer = min(utterances[:200], key=lambda utterance: abs(duration(utterance.clip) - 4))
    ids = next(iter(read_enrollments(dataset).values()))
    own = [utterance for utterance in utterances if utterance.id in ids]
    recordings, texts = [(read_audio(u.clip, RATE), RATE) for u in own], [u.text for u in own]
    audio, allowed = (read_audio(answer.clip, RATE), RATE), os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    with tempfile.TemporaryDirectory() as scratch, Verifier(folder, Path(scratch, "s")) as verifier:
        enroll = _median_ms(lambda: verifier.enroll("ada", recordings, texts, replace=True), 5)
        seconds = sum(len(samples) for samples, _ in recordings) / RATE
        print(f"enroll, {seconds:.0f} s of audio with texts: {enroll:.0f} ms")
        warm = _median_ms(lambda: verifier.verify("ada", audio, answer.text))
        print(f"warm verify, {len(audio[0]) / RATE:.1f} s of audio: {warm:.1f} ms")
        if embedding_model:
            embedder = Embedder(embedding_model)
            banks = np.random.default_rng(0).random((400, FILTER_BANKS.mel_bins), np.float32)
            alone = _median_ms(lambda: embedder(banks))
            print(
                f"the embedding model alone: {alone:.1f} ms; verify takes {warm / alone:.2f} of it"
            )

        wave = Path(scratch, "answer.wav")
        soundfile.write(wave, *audio)
        places = "--verifier", folder, "--store", Path(scratch, "s")
        for arguments in (
            ["--help"],
            ["prompt", *places[:2]],
            ["verify", *places, "ada", wave, "--prompt", answer.text],
            ["enroll", *places, "--replace", "eve", wave, wave, wave],
        ):
            runs = [usage_of("promptsv", *arguments, statuses=(0, 1)) for _ in range(5)]
            seconds = np.median([run.seconds for run in runs])
            print(f"promptsv {arguments[0]}: {seconds:.2f} s", flush=True)

        for call in range(1, calls + 1):
            verifier.verify("ada", audio, verifier.prompt() if call % 2 else answer.text)
            if call in (calls // 10, calls):
                print(f"after {call:,} calls: {_held()}", flush=True)
    os.sched_setaffinity(0, allowed)
