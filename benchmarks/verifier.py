"""The verifier's speed on one core, through the API and the command, and what it leaks."""

import json
import os
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import soundfile

from benchmarks.timing import usage_of
from harness.people import People
from harness.wrong_answers import RATE
from kaldi_local.session import Extractors
from promptsv import BadInput, Verifier
from promptsv.speaker.embedding import Embedder, filter_banks
from promptsv.verifier.sealed import seal

FEW, DISTINCT, MANY = 20, 63, 10_000
ENROLLED_SECONDS = 20


def _median_ms(calls, times=40):
    """The calls take turns, so that they share whatever else the machine does."""
    found = []
    for _ in range(times):
        for call in calls:
            start = time.perf_counter()
            call()
            found.append(time.perf_counter() - start)
    return 1000 * np.median(np.reshape(found, (times, -1)), axis=0)


def _held():
    own = psutil.Process()
    every = [own, *own.children(recursive=True)]
    megabytes = sum(process.memory_info().rss for process in every) / 1e6
    return f"{megabytes:.0f} MB, {len(every)} processes, {own.num_fds()} open files"


def _fill(store, voiceprints, count):
    """The first keeps its name. Beyond those that there are, voices come again under new names."""
    store.mkdir()
    for number in range(count):
        fields = dict(voiceprints[number % len(voiceprints)])
        del fields["checksum"]
        name = f"person {number}"
        (store / f"{name}.voiceprint").write_bytes(seal(fields | {"name": name}))
    return store


def _print_ratios(calls, samples, embedding_model, times):
    """Each call against one pass of the embedding, with its features, over the same audio."""
    with closing(Extractors()) as features:
        embedder = embedding_model and Embedder(embedding_model)
        one_pass = [lambda: embedder(features(filter_banks(), samples))] if embedder else []
        found = _median_ms([*calls.values(), *one_pass], times)
    for label, ms in zip(calls, found, strict=False):
        ratio = f", {ms / found[-1]:.2f} times the embedding's {found[-1]:.1f}" * bool(embedder)
        print(f"{label}, {len(samples) / RATE:.1f} s of audio: {ms:.1f} ms{ratio}", flush=True)


def _print_enrolling(verifier, people, name, embedding_model):
    """As many of a person's recordings as come nearest to `ENROLLED_SECONDS`."""
    every = people.enrollments[name]
    ends = np.cumsum([len(people.samples(id_)) for id_ in every])
    ids = every[: 1 + np.abs(ends - ENROLLED_SECONDS * RATE).argmin()]
    several, texts = (
        [(people.samples(i), RATE) for i in ids],
        [people.utterances[i].text for i in ids],
    )
    joined = np.concatenate([samples for samples, _ in several])
    enroll = partial(verifier.enroll, name, replace=True)
    calls = {
        f"enroll, {len(ids)} recordings": partial(enroll, several),
        "the same with texts": partial(enroll, several, texts),
        "the same as one recording": partial(enroll, (joined, RATE)),
    }
    _print_ratios(calls, joined, embedding_model, 9)


def main(folder, dataset, embedding_model=None, calls=2000):
    """`embedding_model` is for a verifier that does not hold its own."""
    people, allowed = People(dataset, "clean"), os.sched_getaffinity(0)
    names = list(
        {people.utterances[ids[0]].speaker: n for n, ids in people.enrollments.items()}.values()
    )
    answer = min(
        list(people.utterances)[:200], key=lambda id_: abs(len(people.samples(id_)) - 4 * RATE)
    )
    audio, text = (people.samples(answer), RATE), people.utterances[answer].text
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def opened(store):
            return Verifier(folder, store, embedding_model=embedding_model)

        with opened(scratch / "all") as verifier:
            for name in names[:DISTINCT]:
                with suppress(BadInput):  # A few of the corpus's speakers sound like two.
                    verifier.enroll(name, people.enrollment(name)[0][:4])
            os.sched_setaffinity(0, [min(allowed)])
            _print_enrolling(verifier, people, names[0], embedding_model)
        files, _ = people.enrollment(names[0])
        voiceprints = [json.loads(path.read_bytes()) for path in sorted(scratch.glob("all/*"))]
        stores = [_fill(scratch / str(count), voiceprints, count) for count in (FEW, MANY)]
        claim = "person 0", audio, text
        with opened(stores[0]) as few, opened(stores[1]) as many:
            timed = {
                f"warm verify, {FEW} people": partial(few.verify, *claim),
                f"warm verify, {MANY:,} people": partial(many.verify, *claim),
            }
            _print_ratios(timed, audio[0], embedding_model, 40)

            soundfile.write(wave := scratch / "answer.wav", *audio)
            options = [
                "--verifier",
                folder,
                *["--embedding-model", embedding_model] * bool(embedding_model),
            ]
            verify = ["verify", *options, "person 0", wave, "--prompt", text, "--store"]
            commands = {
                "--help": ["--help"],
                "prompt": ["prompt", *options[:2]],
                f"verify, {FEW} people": [*verify, stores[0]],
                f"verify, {MANY:,} people": [*verify, stores[1]],
                "enroll": [
                    "enroll",
                    *options,
                    "--store",
                    stores[0],
                    "--replace",
                    "eve",
                    *files[:3],
                ],
            }
            runs = [
                lambda a=a: usage_of("promptsv", *a, statuses=(0, 1)) for a in commands.values()
            ]
            for label, ms in zip(commands, _median_ms(runs, 5), strict=True):
                print(f"promptsv {label}: {ms / 1000:.2f} s", flush=True)

            for call in range(1, calls + 1):
                few.verify("person 0", audio, few.prompt() if call % 2 else text)
                if call in (calls // 10, calls):
                    print(f"after {call:,} calls: {_held()}", flush=True)
    os.sched_setaffinity(0, allowed)
