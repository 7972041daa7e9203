"""Speech for the voice benchmark: channels that take no part in training, and cached features."""

import io
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from kaldi_local.archives import MatrixStore, matrix_entries, write_archive
from kaldi_local.features import FrontEnd, extract
from promptsv.inputs.audio import read_audio
from promptsv.inputs.dataset import read_data_dir, read_enrollments, read_genders
from promptsv.inputs.trials import TrialType, read_trials

RATE = 16_000
FRONT_END = FrontEnd(RATE, 80, 60)


def _coded(samples, rate, **settings):
    file = io.BytesIO()
    soundfile.write(file, 0.7 * samples / np.abs(samples).max(), rate, **settings)
    file.seek(0)
    return soundfile.read(file, dtype="float32")[0]


def gsm(samples):
    """The telephone band, then the GSM 06.10 codec."""
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE)
    band = np.fft.irfft(np.fft.rfft(samples) * ((hertz >= 300) & (hertz <= 3400)))
    narrow = _coded(soxr.resample(band, RATE, 8000), 8000, format="WAV", subtype="GSM610")
    return soxr.resample(narrow, 8000, RATE)


def mp3(samples):
    return _coded(samples, RATE, format="MP3", compression_level=0.95, bitrate_mode="CONSTANT")


def babble(samples, others, rng):
    """Five other recordings, 12 dB down."""
    noise = 0
    for number in rng.choice(len(others), 5):
        other = audio(others[number])
        noise += np.resize(np.roll(other, rng.integers(len(other))), len(samples)) / other.std()
    return samples + noise * (samples.std() / noise.std() * 10 ** (-12 / 20))


def audio(utterance):
    return read_audio(utterance.clip, RATE)


@dataclass(frozen=True)
class Split:
    """Trial i is `models[model[i]]`, which lists places in `enrolled`, against `tests[test[i]]`."""

    background: list
    enrolled: list
    models: list
    tests: list
    model: np.ndarray
    test: np.ndarray
    is_target: np.ndarray
    mismatched: list | None = None
    test_seconds: int | None = None

    def channels(self):
        """For each channel, a lazy stream of the tests' samples."""

        def tests():
            end = self.test_seconds and self.test_seconds * RATE
            return (audio(utterance)[:end] for utterance in self.tests)

        rngs = map(np.random.default_rng, range(len(self.tests)))
        return {
            "clean": tests(),
            **({"mismatch": map(audio, self.mismatched)} if self.mismatched else {}),
            "gsm": map(gsm, tests()),
            "mp3": map(mp3, tests()),
            "babble": (babble(s, self.tests, rng) for s, rng in zip(tests(), rngs, strict=True)),
        }


def published_split(dataset):
    """The trials of `clean` and `mismatch` that have the right prompt."""
    evaluation = {u.id: u for u in read_data_dir(dataset / "eval")}
    enrollments, trials = read_enrollments(dataset), read_trials(dataset / "trials/clean.tsv")
    enrolled = sorted({name for names in enrollments.values() for name in names})
    is_target = trials.of_type(TrialType.TARGET_CORRECT)
    keep = is_target | trials.of_type(TrialType.IMPOSTER_CORRECT)
    return Split(
        read_data_dir(dataset / "background"),
        [evaluation[name] for name in enrolled],
        [list(map(enrolled.index, enrollments[model])) for model in trials.models],
        [evaluation[name] for name in trials.utterances],
        trials.model[keep],
        trials.utterance[keep],
        is_target[keep],
        [evaluation[f"{name}-x"] for name in trials.utterances],
    )


def swapped_split(dataset, most_speakers=60):
    """Train on the enrollment recordings, and test on background speakers of the same gender."""
    published, genders = published_split(dataset), read_genders(dataset / "background")
    by_speaker = defaultdict(list)
    for utterance in published.background:
        by_speaker[utterance.speaker].append(utterance)
    speakers = list(by_speaker)[:: max(1, len(by_speaker) // most_speakers)][:most_speakers]
    each = len(published.models[0])
    enrolled = [u for speaker in speakers for u in by_speaker[speaker][:each]]
    tests = [u for speaker in speakers for u in by_speaker[speaker][each:]]
    trials = [
        (model, test, speaker == utterance.speaker)
        for model, speaker in enumerate(speakers)
        for test, utterance in enumerate(tests)
        if genders.get(speaker) == genders.get(utterance.speaker)
    ]
    models = np.arange(len(enrolled)).reshape(-1, each).tolist()
    columns = map(np.array, zip(*trials, strict=True))
    return Split(published.enrolled, enrolled, models, tests, *columns, test_seconds=5)


def cached(path: Path, matrices):
    """The matrices as a list. They are computed only if the file does not exist."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        write_archive(partial, matrix_entries(enumerate(matrices)))
        partial.rename(path)
    store = MatrixStore([path])
    return [store[key] for key in store.frames]


def features(recordings, front_end=FRONT_END):
    for _, static in extract(front_end, enumerate(recordings)):
        yield static
