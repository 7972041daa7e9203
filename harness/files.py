"""Small files for the tests of readers and importers."""

import csv
import io
import itertools
from types import SimpleNamespace

import av
import numpy as np
import soundfile

from promptsv.data.trials import TrialType


def burst(seconds=0.5, rate=16_000):
    """A 440 Hz tone that swells and fades, so that it is neither silent nor steady."""
    time = np.arange(round(seconds * rate)) / rate
    return 0.5 * np.sin(2 * np.pi * 440 * time) * np.sin(np.pi * time / seconds) ** 2


_takes = itertools.count()


def take(seconds=0.5):
    """A burst that no other take equals."""
    samples = burst(seconds)
    return samples + np.random.default_rng(next(_takes)).normal(0, 1e-3, len(samples))


def write_audio(path, samples=None, rate=16_000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        samples = burst(rate=rate) if samples is None else samples
        soundfile.write(file, samples, rate, **{"format": "WAV"} | options)
    return path


def write_files(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def shorten_sphere(integers, version=2, coding="pcm"):
    """A SPHERE file in Robinson's Shorten format, as blocks of 250 first differences."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value % (1 << bits), f"0{bits}b")

    # The samples' type, one channel, the block size, no LPC, no means, nothing skipped.
    kind, size = (5, 2) if coding == "pcm" else (8, 1)
    bits = "".join(rice(16, 2) + rice(value, 16) for value in (kind, 1, 250, 0, 0, 0))
    for block in np.diff(integers.astype(int), prepend=0).reshape(-1, 250).tolist():
        bits += rice(1, 2) + rice(11, 3)
        bits += "".join(rice(2 * step if step >= 0 else -2 * step - 1, 12) for step in block)
    bits += rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    coding += f",embedded-shorten-v{'2.00' if version == 2 else '1.09'}"
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(integers)}\n"
        f"sample_rate -i 16000\nsample_n_bytes -i {size}\n"
        f"sample_byte_format -s{size} {'01'[-size:]}\n"
        f"sample_coding -s{len(coding)} {coding}\nend_head\n"
    )
    stream = b"ajkg" + bytes([version]) + int(bits, 2).to_bytes(len(bits) // 8)
    return header.encode().ljust(1024) + stream


def encoded(container, codec, samples=None, rate=16_000, piped=False, options=None):
    """A file's bytes as FFmpeg writes them. In a pipe, it cannot go back to state the length."""
    file = io.BytesIO()
    target = SimpleNamespace(write=file.write) if piped else file
    samples = burst(2, rate) if samples is None else samples
    with av.open(target, "w", container, container_options=options) as output:
        stream = output.add_stream(codec, rate, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def trial_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [tuple(row) for row in csv.reader(file, delimiter="\t")][1:]


def entries(path):
    return dict(line.split(" ", 1) for line in path.read_text(encoding="utf-8").splitlines())


def write_trials(path, trials):
    columns = {name: column.cells() for name, column in trials.columns.items()}
    if trials.type is not None:
        columns["type"] = map([*map(str, TrialType)].__getitem__, trials.type)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = itertools.chain([columns], zip(*columns.values(), strict=True))
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
