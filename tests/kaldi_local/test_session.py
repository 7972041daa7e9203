import os
import shutil
import signal
import threading

import numpy as np
import pytest

from kaldi_local import session as session_module
from kaldi_local.errors import KaldiError
from kaldi_local.features import FrontEnd, extract
from kaldi_local.graphs import compile_prompts
from kaldi_local.model import Hmm
from kaldi_local.search import align
from kaldi_local.session import SessionPool
from promptsv.lexicon.lexicon import pronounce
from tests.processes import children, open_files, soon

FRONT_END = FrontEnd(16_000, 23, 13)
SAMPLES = np.random.default_rng(0).standard_normal(8000, np.float32)
PROGRAMS = ["compute-mfcc", "compile-train", "align-compiled"]


@pytest.fixture
def run(hmm_runs):
    return hmm_runs["sentences"]


@pytest.fixture
def started():
    """The child processes that were started since the test began."""
    earlier = children()
    return lambda: {pid: name for pid, name in children().items() if pid not in earlier}


def opened(hmm, timeout=60):
    return SessionPool(hmm, beam=40, acoustic_scale=0.1, timeout=timeout)


def problem(run, key=0):
    return pronounce(run.lexicon, run.utterances[key].text), run.hmm.log_likelihoods(run.store[key])


def use_all(pool, run):
    with pool.session() as session:
        return session.features(FRONT_END, SAMPLES).tolist(), session.align(*problem(run)).tolist()


def test_features_are_those_of_a_batch(run):
    recordings = [SAMPLES, np.tile(SAMPLES, 130), SAMPLES[:3200]]
    with opened(run.hmm).session() as session:
        for front_end in (
            FRONT_END,
            FrontEnd(16_000, 80, None),
            FrontEnd(16_000, 23, 13, pitch=True),
        ):
            for key, expected in extract(front_end, enumerate(recordings)):
                assert np.array_equal(session.features(front_end, recordings[key]), expected)


def test_alignments_are_those_of_a_batch_even_after_a_failure(run, started):
    problems = [problem(run, key) for key in range(4)]
    problems.insert(2, (problems[0][0], problems[0][1][:5]))
    graphs = list(compile_prompts(run.hmm, [pronunciations for pronunciations, _ in problems]))
    batch = align(run.hmm, range(5), graphs.__getitem__, lambda n: problems[n][1], 40, 0.1)
    expected, processes = list(map(dict(batch).get, range(5))), []
    assert expected[2] is None
    with opened(run.hmm).session() as session:
        for each, alignment in zip(problems, expected, strict=True):
            assert np.array_equal(session.align(*each), alignment)
            processes.append(started())
    assert processes[0] == processes[-1]


@pytest.mark.parametrize("names", [*PROGRAMS, tuple(PROGRAMS)])
def test_a_crash_is_an_error_and_the_next_call_works(run, started, names):
    pool = opened(run.hmm)
    expected = use_all(pool, run)
    for pid, name in started().items():
        if name.startswith(names):
            os.kill(pid, signal.SIGKILL)
    with pytest.raises(KaldiError, match="Killed"):
        use_all(pool, run)
    assert use_all(pool, run) == expected


def test_a_hang_is_an_error_and_the_next_call_works(run, started):
    pool = opened(run.hmm, timeout=3)
    expected = use_all(pool, run)
    (hung,) = (pid for pid, name in started().items() if name.startswith("align"))
    os.kill(hung, signal.SIGSTOP)
    with pytest.raises(KaldiError, match="align-compiled-mapped gave no answer in"):
        use_all(pool, run)
    assert hung not in started()
    assert use_all(pool, run) == expected


def test_a_programs_own_error_is_passed_on(run):
    pronunciations, log_likelihoods = problem(run)
    with pytest.raises(KaldiError, match="ERROR"), opened(run.hmm).session() as session:
        session.align(pronunciations, log_likelihoods[:, :7])


def test_a_restart_does_not_read_the_model_again(run, tmp_path):
    hmm = Hmm.load(shutil.copytree(run.hmm.folder, tmp_path / "hmm"))
    pool = opened(hmm)
    expected = use_all(pool, run)
    shutil.rmtree(hmm.folder)
    pool.close()
    assert use_all(pool, run) == expected


def test_nothing_is_left_after_renewals_and_the_pools_end(run, started, monkeypatch):
    monkeypatch.setattr(session_module, "_REQUESTS_A_PROCESS", 3)
    files, threads, pool = open_files(), threading.active_count(), opened(run.hmm)
    expected, first = use_all(pool, run), started()
    for _ in range(4):
        assert use_all(pool, run) == expected
    assert not first.keys() & started().keys()
    del pool
    assert not started()
    assert soon(lambda: open_files() <= files and threading.active_count() <= threads)
