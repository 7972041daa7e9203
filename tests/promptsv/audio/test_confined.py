import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from harness.files import burst, encoded
from promptsv.audio.clip import AudioError
from promptsv.audio.confined import close_decoder
from promptsv.audio.given import samples_of
from promptsv.errors import PromptsvError
from tests.processes import children, open_files, soon
from tests.promptsv.audio import costly_files as costly

FLAC = encoded("flac", "flac")
EMPTY_TAG = b"ID3\4\0\0\0\0\0\0"


def read(data):
    return samples_of(data, 16_000, 120)


@pytest.fixture
def decoder():
    """The id of a fresh decoding process."""
    close_decoder()
    others = children()
    read(FLAC)
    (pid,) = children().keys() - others.keys()
    yield pid
    close_decoder()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: costly.inflated_mov(80_000_000), "its header lists 80,000,000 frames"),
        (lambda: costly.packed_mov(costly.inflated_mov(80_000_000)), "its header lists"),
        (lambda: costly.packed_mov(encoded("mov", "aac"), 300), "cannot allocate memory"),
        (lambda: 200_000 * EMPTY_TAG + FLAC, "over 1,000 files or tags"),
        (lambda: costly.flac_silence(8000, 1, 65_535, 10**6), "lasts over 120 s"),
        (lambda: costly.flac_silence(655_350, 8, 65_535, 100), "rate of 655350 Hz"),
        (lambda: costly.wav(16_000, 30_000), "30000 channels"),
    ],
)
def test_a_costly_file_is_refused_within_the_memory(decoder, make, cause):
    with pytest.raises(AudioError, match=cause):
        read(make())
    status = Path(f"/proc/{decoder}/status").read_text().split()
    assert int(status[status.index("VmHWM:") + 1]) < 250_000  # kB


@pytest.mark.slow
def test_a_file_that_takes_minutes_is_refused_and_the_next_is_read():
    with pytest.raises(AudioError, match="far more time or memory"):
        read(costly.flac_with(costly.comments(170_000)))
    np.testing.assert_allclose(read(FLAC), burst(2), atol=1e-4)


@pytest.mark.slow
def test_of_many_streams_the_first_is_read():
    assert len(read(costly.many_streams(200))) == 1600


def test_a_decoder_that_was_killed_is_replaced_and_leaks_nothing(decoder):
    files = open_files()
    os.kill(decoder, signal.SIGKILL)
    os.waitid(os.P_PID, decoder, os.WEXITED | os.WNOWAIT)
    np.testing.assert_allclose(read(FLAC), burst(2), atol=1e-4)
    assert decoder not in children() and soon(lambda: open_files() <= files)


def test_a_decoder_that_cannot_start_is_not_blamed_on_the_audio(monkeypatch):
    close_decoder()
    monkeypatch.setattr(sys, "exec_prefix", "/absent")
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(PromptsvError, match="The audio decoder did not start"):
        read(FLAC)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_each_get_their_own_samples(decoder):
    lengths = range(4000, 24_000, 1000)
    files = [encoded("flac", "flac", burst(length / 16_000)) for length in lengths]

    def work():
        with ThreadPoolExecutor(4) as pool:
            assert list(map(len, pool.map(read, files))) == list(lengths)

    forked = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    forked.start()
    work()
    forked.join()
    assert forked.exitcode == 0 and decoder in children()
