"""Small files for the tests of readers and importers."""

import csv

import numpy as np
import soundfile


def burst(seconds=0.5, rate=16_000):
    """A 440 Hz tone that swells and fades, so that it is neither silent nor steady."""
    time = np.arange(round(seconds * rate)) / rate
    return 0.5 * np.sin(2 * np.pi * 440 * time) * np.sin(np.pi * time / seconds) ** 2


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


def shorten_sphere(integers):
    """A SPHERE file in one first-difference block of Robinson's Shorten format, version 2."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value % (1 << bits), f"0{bits}b")

    # Little-endian 16-bit, one channel, the block size, no LPC, no means, nothing skipped.
    bits = "".join(rice(16, 2) + rice(value, 16) for value in (5, 1, len(integers), 0, 0, 0))
    bits += rice(1, 2) + rice(11, 3)
    for step in np.diff(integers.astype(int), prepend=0).tolist():
        bits += rice(2 * step if step >= 0 else -2 * step - 1, 12)
    bits += rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(integers)}\n"
        "sample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"
        "sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)


def trial_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [tuple(row) for row in csv.reader(file, delimiter="\t")][1:]


def entries(path):
    return dict(line.split(" ", 1) for line in path.read_text(encoding="utf-8").splitlines())
