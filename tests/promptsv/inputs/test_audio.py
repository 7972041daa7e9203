import numpy as np
import pytest

from promptsv.inputs.audio import AudioError, conform, native_rate, read_audio, unusable_reason
from promptsv.inputs.clip import Clip
from promptsv.unscorable import Unscorable
from tests.promptsv.corpora.files import burst, shorten_sphere, write_audio

RATE = 16_000
INTEGERS = np.rint(burst() * 32768).astype("<i2")


def read(path, **span):
    return read_audio(Clip(str(path), **span), RATE)


@pytest.mark.parametrize(
    ("container", "subtype", "tolerance"),
    [
        ("WAV", "PCM_U8", 1e-2),
        ("WAV", "PCM_16", 1e-4),
        ("WAV", "PCM_24", 1e-6),
        ("WAV", "PCM_32", 1e-6),
        ("WAV", "FLOAT", 1e-6),
        ("WAVEX", "PCM_24", 1e-6),
        ("FLAC", "PCM_16", 1e-4),
        ("NIST", "PCM_16", 1e-4),
        ("NIST", "ULAW", 2e-2),
        ("OGG", "VORBIS", 5e-2),
        ("OGG", "OPUS", 5e-2),
        ("MP3", "MPEG_LAYER_III", 5e-2),
    ],
)
def test_every_format_gives_the_signal(tmp_path, container, subtype, tolerance):
    samples = read(write_audio(tmp_path / "it's $a é|", format=container, subtype=subtype))
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, burst(), atol=tolerance)


@pytest.mark.parametrize(
    ("name", "data"), [("a.PCM", INTEGERS.tobytes()), ("a.wv1", shorten_sphere(INTEGERS))], ids=len
)
def test_raw_and_shorten_are_exact(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    np.testing.assert_array_equal(read(tmp_path / name) * 32768, INTEGERS)
    np.testing.assert_array_equal(read(tmp_path / name, start=0.25) * 32768, INTEGERS[4000:])


@pytest.mark.parametrize("rate", [8000, 11_025, 44_100, 96_000])
def test_other_rates_are_resampled(tmp_path, rate):
    path = write_audio(tmp_path / "a.wav", burst(1, rate), rate)
    assert native_rate(Clip(str(path))) == rate
    np.testing.assert_allclose(read(path), burst(1), atol=1e-3)


@pytest.mark.parametrize("side", [0, 1])
def test_speech_is_found_beside_a_louder_hum(tmp_path, side):
    hum = 0.9 * np.sin(2 * np.pi * 100 * np.arange(len(burst())) / RATE)
    channels = np.roll(np.column_stack([burst(), hum]), side, axis=1)
    np.testing.assert_allclose(read(write_audio(tmp_path / "a.wav", channels)), burst(), atol=1e-4)


def test_a_segment_may_overshoot_a_little_but_not_much(tmp_path):
    path = write_audio(tmp_path / "a.flac", INTEGERS, format="FLAC")
    np.testing.assert_array_equal(read(path, start=0.1, end=0.6) * 32768, INTEGERS[1600:])
    with pytest.raises(AudioError, match="a segment reaches 3 s"):
        read(path, start=0.1, end=3)


def test_segments_share_one_run_of_their_command(tmp_path):
    write_audio(tmp_path / "a.wav", INTEGERS)
    command = f"cd '{tmp_path}' && echo run >> runs && cat a.wav"
    parts = [read_audio(Clip(command=command, start=s, end=s + 0.25), RATE) for s in (0, 0.25)]
    np.testing.assert_array_equal(np.concatenate(parts) * 32768, INTEGERS)
    assert (tmp_path / "runs").read_text() == "run\n"


def test_a_failed_stage_of_a_command_is_reported():
    with pytest.raises(AudioError, match=r"status 3 \(no disc\)"):
        read_audio(Clip(command="(echo no disc >&2; exit 3) | cat"), RATE)


def test_faulty_files_are_named(tmp_path):
    (tmp_path / "text").write_text("not audio")
    (tmp_path / "cut").write_bytes(write_audio(tmp_path / "whole").read_bytes()[:5000])
    (tmp_path / "shorten").write_bytes(shorten_sphere(INTEGERS)[:2000])
    write_audio(tmp_path / "nan", np.full(100, np.nan), subtype="FLOAT")
    write_audio(tmp_path / "long", np.zeros(601 * 4000, np.int16), 4000)
    (tmp_path / "folder").mkdir()
    for name, cause in {
        "absent": "does not exist",
        "folder": "cannot be read",
        "text": "is damaged or not audio",
        "cut": "is cut short",
        "shorten": "is damaged",
        "nan": "holds NaN",
        "long": "lasts 601 s, and the limit is 600 s",
    }.items():
        with pytest.raises(AudioError, match=f"{name} {cause}"):
            read(tmp_path / name)


def test_a_wav_written_to_a_pipe_is_not_taken_for_a_cut_one(tmp_path):
    data = bytearray(write_audio(tmp_path / "a.wav", INTEGERS).read_bytes())
    data[4:8] = data[40:44] = b"\xff\xff\xff\xff"
    (tmp_path / "a.wav").write_bytes(data)
    np.testing.assert_array_equal(read(tmp_path / "a.wav") * 32768, INTEGERS)


def test_an_empty_file_has_no_speech(tmp_path):
    (tmp_path / "a.wav").touch()
    assert unusable_reason(read(tmp_path / "a.wav"), RATE) == Unscorable.NO_SPEECH


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(RATE), Unscorable.NO_SPEECH),
        (np.full(RATE, 0.3), Unscorable.NO_SPEECH),
        (burst(0.1), Unscorable.TOO_SHORT),
        (burst() / 500, None),
    ],
)
def test_unusable_reasons(samples, reason):
    assert unusable_reason(samples, RATE) == reason


@pytest.mark.parametrize(
    "array",
    [
        INTEGERS,
        INTEGERS.tolist(),
        INTEGERS.astype(np.int32) << 16,
        np.rint(burst() * 128 + 128).astype(np.uint8),
        burst()[:, None],
        np.stack([burst() * 0, burst()]),
    ],
)
def test_arrays_of_any_type_and_shape_conform(array):
    np.testing.assert_allclose(conform(array, RATE, RATE), burst(), atol=5e-3)


@pytest.mark.parametrize(
    ("array", "rate"),
    [(np.zeros((2, 2, 2)), RATE), (np.array(["a"]), RATE), (burst(), 0), ([np.inf], RATE)],
)
def test_arrays_that_are_not_audio_are_refused(array, rate):
    with pytest.raises(AudioError):
        conform(array, rate, RATE)
