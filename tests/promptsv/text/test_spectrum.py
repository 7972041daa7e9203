import numpy as np
import pytest

from kaldi_local.features import FrontEnd, extract
from promptsv.corpora.synthesis import synthesise
from promptsv.nnet.bands import BANDS
from promptsv.text.spectrum import frames_near_sound, speech_spectrum

RATE = 16_000


def test_rumble_in_a_pause_leaves_the_voices_bands_quiet():
    word = synthesise("seven", 0)
    hiss = np.random.default_rng(0).normal(0, word.std() / 30, RATE)
    rumble = word.std() * np.sin(2 * np.pi * 60 * np.arange(RATE) / RATE)
    recording = np.concatenate([hiss, hiss + rumble, word]).astype(np.float32)
    ((_, cepstra),) = extract(FrontEnd(RATE, 80, 60), [(0, recording)])
    rise = cepstra[110:190, 0].mean() - cepstra[10:90, 0].mean()
    spectrum = speech_spectrum(cepstra, 80)
    assert rise > 6
    assert spectrum[110:190, 8:].mean() == pytest.approx(spectrum[10:90, 8:].mean(), abs=1)


@pytest.mark.parametrize("quiet", [14, 0], ids=["a room", "digital silence"])
def test_only_the_edges_of_a_long_pause_are_kept(quiet):
    energy = np.repeat([20, 14, 20, quiet], [100, 40, 100, 1000])
    kept = frames_near_sound(np.tile(energy[:, None], 1 + BANDS))
    assert kept.tolist() == list(range(len(kept)))
    assert 260 <= len(kept) <= 270
