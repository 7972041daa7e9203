import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.files import burst, encoded, shorten_sphere, write_audio
from promptsv.audio import ffmpeg, sources
from promptsv.audio import reading as audio
from promptsv.audio.clip import AudioError, Clip
from promptsv.audio.reading import conform, native_rate, read_audio, read_track, unusable_reason
from promptsv.audio.sources import track_in
from promptsv.base.unscorable import Unscorable
from tests.promptsv.audio.costly_files import cover, crc, flac_with, png, video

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
        ("OGG", "OPUS", 7e-2),
        ("MP3", "MPEG_LAYER_III", 5e-2),
    ],
)
def test_every_format_gives_the_signal(tmp_path, container, subtype, tolerance):
    samples = read(write_audio(tmp_path / "it's $a é|", format=container, subtype=subtype))
    assert samples.dtype == np.float32
    lost = 256 if subtype == "VORBIS" else 0  # FFmpeg trims a one-page stream by a block too many
    assert len(burst()) - lost <= len(samples) <= len(burst())
    np.testing.assert_allclose(samples, burst()[: len(samples)], atol=tolerance)


@pytest.mark.parametrize(("container", "subtype"), [("AU", "G721_32"), ("WAV", "NMS_ADPCM_32")])
def test_a_coding_that_would_come_out_as_noise_is_refused(tmp_path, container, subtype):
    with pytest.raises(AudioError, match="ADPCM cannot be read"):
        read(write_audio(tmp_path / "a", format=container, subtype=subtype))


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize(
    ("container", "subtype"),
    [
        ("WAV", s)
        for s in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
    ]
    + [("FLAC", s) for s in ("PCM_S8", "PCM_16", "PCM_24")],
)
def test_wav_and_flac_give_the_very_samples_of_libsndfile(tmp_path, container, subtype, rate):
    speech = burst(4, rate) * np.random.default_rng(0).uniform(-1, 1, 4 * rate)
    channels = np.column_stack([speech / 9, speech])
    path = write_audio(tmp_path / "a", channels, rate, format=container, subtype=subtype)
    samples = soundfile.read(path, dtype="float32")[0][:, 1]
    np.testing.assert_array_equal(read(path), soxr.resample(samples, rate, RATE))
    span = soxr.resample(samples[2 * rate : 3 * rate], rate, RATE)
    np.testing.assert_array_equal(read(path, start=2, end=3), span)


def seconds_of(data, most_seconds=600):
    track = track_in(Clip("it"), memoryview(data))
    return len(read_track(Clip("it"), track, RATE, most_seconds)) / RATE


def write_to_bytes(samples, **options):
    soundfile.write(file := io.BytesIO(), samples, RATE, **options)
    return file.getvalue()


SIZED = [
    ("wav", "pcm_s16le"),
    ("wav", "pcm_s24le"),
    ("flac", "flac"),
    ("mp3", "libmp3lame"),
    ("webm", "libopus"),
    ("matroska", "aac"),
    ("ogg", "libopus"),
    ("ogg", "flac"),
    ("ipod", "aac"),
    ("3gp", "aac"),
    ("caf", "alac"),
    ("aiff", "pcm_s16be"),
    ("au", "pcm_mulaw"),
    ("w64", "pcm_s16le"),
    ("asf", "wmav2"),
]
FRAGMENTED = {"movflags": "frag_keyframe+empty_moov", "frag_duration": "500000"}
AMR_SILENCE = b"#!AMR\n" + 100 * (b"\x3c" + bytes(31))
RECORDINGS = {
    **{f"{container} {codec}": encoded(container, codec) for container, codec in SIZED},
    **{f"piped {c} {codec}": encoded(c, codec, piped=True) for c, codec in SIZED[:8]},
    "safari": encoded("mp4", "aac", piped=True, options=FRAGMENTED),
    "aac": encoded("adts", "aac"),
    "sphere": write_to_bytes(burst(2), format="NIST"),
    "tta": encoded("tta", "tta"),
    "amr": AMR_SILENCE,
    "shorten": shorten_sphere(np.tile(INTEGERS, 4)),
}


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_recording_is_read_whole_and_so_are_two_that_were_joined(kind):
    assert 1.96 <= seconds_of(RECORDINGS[kind]) <= 2.13
    assert 3.92 <= seconds_of(2 * RECORDINGS[kind]) <= 4.26


@pytest.mark.parametrize("kind", [*map(" ".join, SIZED), "safari", "shorten", "sphere"])
def test_a_file_that_holds_less_than_it_promises_is_cut_short(kind):
    with pytest.raises(AudioError, match="it is cut short"):
        seconds_of(RECORDINGS[kind][: len(RECORDINGS[kind]) * 6 // 10])


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_segment_is_that_span_of_the_whole(tmp_path, monkeypatch, kind):
    (tmp_path / "a").write_bytes(2 * RECORDINGS[kind])
    whole = read(tmp_path / "a")
    monkeypatch.setattr(sources, "_MAPPED_BYTES", 0)  # as if it were long
    for start in (2.5, 0.5, 1.5):
        span = read(tmp_path / "a", start=start, end=start + 1)
        assert len(span) == pytest.approx(RATE, abs=1)
        expected = whole[int(start * RATE) :][200 : RATE - 200]
        np.testing.assert_allclose(span[200 : RATE - 200], expected, atol=1e-3)


def test_segments_that_cannot_be_sought_share_one_decoding(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(RECORDINGS["piped webm libopus"])
    read(tmp_path / "a", start=1)
    monkeypatch.delattr(ffmpeg, "decoded_track")
    assert len(read(tmp_path / "a", start=0.5, end=1)) == RATE // 2
    with pytest.raises(AudioError, match=r"a segment reaches 9 s, but .* lasts 2"):
        read(tmp_path / "a", start=8, end=9)


@pytest.mark.parametrize(("container", "codec"), [("mp3", "libmp3lame"), ("ogg", "flac")])
def test_joined_files_may_differ_in_rate(container, codec):
    data = b"".join(encoded(container, codec, rate=rate) for rate in (16_000, 44_100))
    assert seconds_of(data) == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("kind", ["wav pcm_s16le", "flac flac", "mp3 libmp3lame", "ipod aac"])
def test_a_tag_at_the_end_is_not_audio(kind):
    assert seconds_of(RECORDINGS[kind] + b"TAG".ljust(128)) == seconds_of(RECORDINGS[kind])


@pytest.mark.parametrize("kind", ["wav pcm_s16le", "flac flac", "mp3 libmp3lame"])
def test_a_cover_picture_before_each_joined_file_is_skipped(kind):
    tagged = b"ID3\4\0\0\0\1\0\0" + np.random.default_rng(0).bytes(1 << 14) + RECORDINGS[kind]
    assert seconds_of(2 * tagged) == 2 * seconds_of(RECORDINGS[kind])
    with pytest.raises(AudioError, match="cut short"):
        seconds_of(tagged + tagged[: -len(RECORDINGS[kind]) // 2])


def test_a_flipped_bit_in_flac_is_found():
    data = bytearray(RECORDINGS["flac flac"])
    data[-3000] ^= 1
    with pytest.raises(AudioError, match=r"damaged|cut short"):
        seconds_of(data)


def ogg_page(template, lacing, body, flags=0):
    """With the other fields of the template's header, and the checksum of RFC 3533."""
    head = template[:5] + bytes([flags]) + template[6:22]
    page = head + bytes(4) + bytes([len(lacing)]) + lacing + body
    return head + crc(page, 0x1_04C1_1DB7, 32)[::-1] + page[26:]


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
@pytest.mark.parametrize("place", ["on its own page", "after the last", "before the last page"])
def test_an_empty_packet_in_ogg_loses_nothing(subtype, place):
    data = write_to_bytes(burst(4), format="OGG", subtype=subtype)
    start = data.rindex(b"OggS")
    last = data[start:]
    lacing, body = last[27 : 27 + last[26]], last[27 + last[26] :]
    ending = {
        "on its own page": ogg_page(last, lacing, body) + ogg_page(last, b"\0", b"", flags=4),
        "after the last": ogg_page(last, lacing + b"\0", body, flags=4),
        "before the last page": ogg_page(last, b"\0" + lacing, body, flags=4),
    }
    assert seconds_of(data[:start] + ending[place]) == pytest.approx(4, abs=0.035)


@pytest.mark.parametrize("place", [0.4, 0.9])
@pytest.mark.parametrize("damage", [b"x", bytes(3000)], ids=len)
def test_a_damaged_page_of_ogg_is_not_skipped(place, damage):
    data = encoded("ogg", "libopus", burst(8))
    at = int(place * len(data))
    with pytest.raises(AudioError, match="damaged"):
        seconds_of(data[:at] + damage + data[at + len(damage) :])


@pytest.mark.parametrize(
    "first",
    [
        *("wav pcm_s16le", "ipod aac", "webm libopus", "ogg libopus", "sphere"),
        *("mp3 libmp3lame", "piped wav pcm_s16le", "piped webm libopus"),
    ],
)
@pytest.mark.parametrize("second", ["wav pcm_s24le", "flac flac", "mp3 libmp3lame"])
def test_joined_files_may_differ_in_format(first, second):
    assert seconds_of(RECORDINGS[first] + RECORDINGS[second]) == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("first", ["wav pcm_s16le", "piped wav pcm_s16le", "sphere", "amr", "aac"])
def test_mp3_needs_no_tag_to_be_found_after_another_file(first):
    untagged = write_to_bytes(burst(2), format="MP3")
    assert not untagged.startswith(b"ID3")
    assert seconds_of(RECORDINGS[first] + untagged) == pytest.approx(4, abs=0.15)


def test_aac_after_wav_is_not_read_as_noise():
    joined = RECORDINGS["wav pcm_s16le"] + RECORDINGS["aac"]
    assert seconds_of(joined) == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("second", ["wav pcm_s24le", "ipod aac", "mp3 libmp3lame"])
def test_another_format_after_flac_is_not_dropped(second):
    with pytest.raises(AudioError, match="FLAC joined to another format"):
        seconds_of(RECORDINGS["flac flac"] + RECORDINGS[second])


def test_a_header_inside_the_metadata_of_flac_starts_no_file():
    assert seconds_of(flac_with((2, b"riff" + RECORDINGS["wav pcm_s16le"][:44]))) == 2


@pytest.mark.parametrize("container", ["flac", "mov", "avi"])
def test_no_picture_is_opened(container):
    data = flac_with(cover(png(15_000))) if container == "flac" else video(container, png(15_000))
    script = (
        "import pathlib, promptsv.audio.reading as r;"
        "print(r.duration(r.Clip('/dev/stdin')), pathlib.Path('/proc/self/status').read_text())"
    )
    said = subprocess.check_output([sys.executable, "-c", script], input=data).split()
    assert float(said[0]) == 2
    assert int(said[said.index(b"VmHWM:") + 1]) < 200_000  # kB; the picture takes 1.8 GB


@pytest.mark.parametrize("playlist", ["ffconcat version 1.0\nfile a.wav\n", "#EXTM3U\na.wav\n"])
def test_a_playlist_opens_nothing(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(write_audio(tmp_path / "a.wav").parent)
    (tmp_path / "list.m3u8").write_text(playlist)
    with pytest.raises(AudioError, match="not audio"):
        read(tmp_path / "list.m3u8")


def test_the_limit_holds_for_a_stream_of_unknown_length():
    with pytest.raises(AudioError, match="lasts over 1 s"):
        seconds_of(RECORDINGS["piped webm libopus"], 1)
    with pytest.raises(AudioError, match="the limit is 3 s"):
        seconds_of(2 * RECORDINGS["wav pcm_s16le"], 3)


def test_many_channels_are_reduced_as_they_come(tmp_path, monkeypatch):
    channels = np.zeros((8 * 96_000, 8), np.int16)
    channels[:, 5] = burst(8, 96_000) * 32768
    path = write_audio(tmp_path / "a", channels, 96_000, format="FLAC")
    monkeypatch.setattr(audio, "_KEPT_BLOCKS", 2)
    tracemalloc.start()
    samples, peak = read(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < channels.nbytes / 3
    np.testing.assert_allclose(samples, burst(8), atol=1e-3)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(list(RECORDINGS)), st.integers(0, 700), st.binary(max_size=8), st.booleans())
def test_a_broken_header_gives_samples_or_an_audio_error(kind, place, patch, cut):
    data = RECORDINGS[kind]
    data = data[:place] + patch + (b"" if cut else data[place + len(patch) :])
    try:
        assert seconds_of(data, 10) <= 10
    except AudioError as error:
        assert error.what.startswith("it ")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.PCM", INTEGERS.tobytes()),
        ("a.wv1", shorten_sphere(INTEGERS)),
        ("wsj0.wv1", shorten_sphere(INTEGERS, version=1)),
    ],
    ids=len,
)
def test_raw_and_shorten_are_exact(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    np.testing.assert_array_equal(read(tmp_path / name) * 32768, INTEGERS)
    np.testing.assert_array_equal(read(tmp_path / name, start=0.25) * 32768, INTEGERS[4000:])


def test_mu_law_shorten_is_read_by_an_optional_package(tmp_path, monkeypatch):
    # Shorten numbers the mu-law codes by their level; G.711 gives code 0x80 as 32,124.
    (tmp_path / "a").write_bytes(shorten_sphere(np.tile([0, 127], 250), coding="ulaw"))
    np.testing.assert_array_equal(read(tmp_path / "a") * 32768, np.tile([0, 32_124], 250))
    monkeypatch.setitem(sys.modules, "desphere", None)
    with pytest.raises(AudioError, match=r"Install promptsv\[mu-law-shorten\]"):
        read(tmp_path / "a")


def test_opus_keeps_the_rate_that_it_was_recorded_at(tmp_path):
    path = write_audio(tmp_path / "a", rate=8000, format="OGG", subtype="OPUS")
    assert native_rate(Clip(str(path))) == 8000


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


def dead_channel(kind, rate):
    time = np.arange(3 * rate) / rate
    noise = np.random.default_rng(0).normal(size=len(time))
    return (
        1e-4 * noise
        + 0.9
        * {
            "pop": np.exp(-time / 0.03) * np.sign(noise),
            "thump": np.exp(-time / 0.4) * np.cos(2 * np.pi * 8 * time),
            "pop at each end": np.exp(-np.minimum(time, 3 - time) / 0.01) * np.sign(noise),
            "clicks": time % 0.1 < 0.001,
        }[kind]
    )


@pytest.mark.parametrize("rate", [8000, 48_000])
@pytest.mark.parametrize("kind", ["pop", "thump", "pop at each end", "clicks"])
def test_quiet_speech_is_found_beside_a_dead_channel_that_pops(kind, rate):
    speech = np.tile(burst(0.5, rate), 6).astype(np.float32) / 15
    channels = np.column_stack([dead_channel(kind, rate), speech])
    np.testing.assert_array_equal(conform(channels, rate, rate), speech)


def test_of_two_live_channels_the_louder_is_used():
    np.testing.assert_allclose(conform([0.99 * burst(), burst()], RATE, RATE), burst(), atol=1e-6)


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
        "shorten": "is cut short",
        "nan": "holds NaN",
        "long": "lasts 601 s, and the limit is 600 s",
    }.items():
        with pytest.raises(AudioError, match=f"{name} {cause}"):
            read(tmp_path / name)


@pytest.mark.parametrize("size", [0, 4000, 0x7FFF_F000, 0xFFFF_FFFF])
def test_a_wav_whose_header_was_never_completed_is_read_whole(tmp_path, size):
    data = bytearray(write_audio(tmp_path / "a.wav", INTEGERS).read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    (tmp_path / "a.wav").write_bytes(data)
    np.testing.assert_array_equal(read(tmp_path / "a.wav") * 32768, INTEGERS)


@pytest.mark.parametrize("tail", [bytes(4000), b"id3 " + 4000 * b"x", b"\x01"], ids=len)
def test_padding_or_a_broken_chunk_after_a_wav_is_not_audio(tail):
    assert seconds_of(RECORDINGS["wav pcm_s16le"] + tail) == 2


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
