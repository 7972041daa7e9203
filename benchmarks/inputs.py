"""Speed of reading users' input."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import cpu_clock, usage_of
from harness.files import take, write_audio, write_files
from kaldi_local.features import FrontEnd, extract
from promptsv.audio.ffmpeg import decoded_track
from promptsv.audio.reading import read_audio, read_track
from promptsv.audio.sources import bytes_of, track_in
from promptsv.data.dataset import read_data_dir


def write_rsr2015_part1(root):
    """The male evaluation task at its real size: 897 models by 10,260 tests, 9.2 million lines."""
    speakers = [f"m{number}" for number in range(101, 158)]
    sentences = range(1, 31)

    def recording(speaker, session, sentence):
        name = f"{speaker}/{speaker}_{session:02}_{sentence:03}.sph"
        write_audio(root / "sph/male" / name, take(1), format="NIST")
        return name

    for speaker in ("m001", "m002", "m003", "m004"):
        for sentence in sentences:
            recording(speaker, 1, sentence)
    tests = [
        (s, n, recording(s, k, n)) for s in speakers for k in (2, 3, 5, 6, 8, 9) for n in sentences
    ]
    models = [(s, n) for s in speakers for n in sentences][:897]
    files = {
        "infos/promptpart1.lst": "".join(f"{n:03},Say the number {n}\n" for n in sentences),
        "key/part1/trn/3sesspwd_eval_m.trn": "".join(
            f"{s}_{n:02} {','.join(f'male/{recording(s, k, n)}' for k in (1, 4, 7))}\n"
            for s, n in models
        ),
        "key/part1/ndx/3sess-pwd_eval_m.ndx": "",
    }
    flags = ("Y,N,N,N", "N,Y,N,N", "N,N,Y,N", "N,N,N,Y")
    with (write_files(root, files) / "key/part1/ndx/3sess-pwd_eval_m.ndx").open("w") as file:
        for speaker, sentence in models:
            model = f"{speaker}_{sentence:02}"
            file.writelines(
                f"{model},{name},{flags[2 * (s != speaker) + (n != sentence)]}\n"
                for s, n, name in tests
            )
    return len(models) * len(tests)


def large_trial_list():
    """CPU time and peak memory of `promptsv import` and `promptsv check` together."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus, dataset = Path(scratch, "corpus"), Path(scratch, "dataset")
        figures = {"lines": write_rsr2015_part1(corpus), "cpu_seconds": 0, "peak_gb": 0}
        options = ["--option", "part=1", "--option", "gender=male"]
        for arguments in (
            ["import", "rsr2015", corpus, "--out", dataset, *options],
            ["check", dataset],
        ):
            usage = usage_of("promptsv", *arguments)
            figures["cpu_seconds"] += usage.cpu_seconds
            figures["peak_gb"] = max(figures["peak_gb"], usage.peak_gb)
    return figures


def features_against_kaldi(dataset, recordings=1000):
    """CPU time of our decoding and features over that of `compute-mfcc-feats` alone."""
    clips = [u.clip for u in read_data_dir(dataset / "background")[:recordings]]
    front_end = FrontEnd(16_000, 40, 20)
    listing = "".join(f"{key} {clip.path}\n" for key, clip in enumerate(clips)).encode()

    def kaldi():
        command = [*front_end.command(), "scp:-", "ark:/dev/null"]
        subprocess.run(command, input=listing, stderr=subprocess.DEVNULL, check=True)

    def ours():
        for _ in extract(front_end, enumerate(read_audio(clip, 16_000) for clip in clips)):
            pass

    seconds = {"kaldi": [], "ours": []}
    for run in 5 * [kaldi, ours]:
        start = cpu_clock()
        run()
        seconds[run.__name__].append(cpu_clock() - start)
    best = {f"{name}_cpu_seconds": min(times) for name, times in seconds.items()}
    return best | {"ratio": min(seconds["ours"]) / min(seconds["kaldi"])}


def plain_wav_against_ffmpeg(dataset, recordings=200):
    """CPU milliseconds to read a 16-bit WAV file, as it is read and through FFmpeg."""
    clips = [u.clip for u in read_data_dir(dataset / "background")[:recordings]]
    openers = {
        "plain_ms": track_in,
        "ffmpeg_ms": lambda clip, file: decoded_track(str(clip), [file]),
    }
    figures = {}
    for name, opened in openers.items():
        start = cpu_clock()
        for clip in clips:
            read_track(clip, opened(clip, bytes_of(clip)), 16_000, 600)
        figures[name] = 1000 * (cpu_clock() - start) / len(clips)
    return figures


def main(dataset):
    print("features", features_against_kaldi(dataset), flush=True)
    print("reading", plain_wav_against_ffmpeg(dataset), flush=True)
    print("import and check", large_trial_list())
