import io

import numpy as np
import pytest

from harness.lattice_run import feature_archive, kaldi_gmm, kaldi_selection
from kaldi_local.archives import read_matrices
from kaldi_local.runner import run
from promptsv.scoring.shard import TrialShard


@pytest.mark.parametrize(("system", "name"), [("gmm-ubm", "ubm"), ("gmm-ubm-mllt", "ubm-mllt")])
def test_scores_are_kaldis_on_the_top_five_gaussians(lattice_run, system, name):
    gmm, store = lattice_run.gmm(name), lattice_run.store()
    trials = TrialShard.load(lattice_run.work / "trials/test/0.npz")
    features = {key: gmm.features(store[key]) for key in trials.recordings}

    ubm = kaldi_gmm(gmm, gmm.gaussians.means)
    top = kaldi_selection(ubm, feature_archive(features), 5)

    def likelihoods(file):
        output = run(["gmm-global-get-frame-likes", top, file, feature_archive(features), "ark:-"])
        return {key: frames.mean() for key, frames in read_matrices(io.BytesIO(output))}

    speakers = lattice_run.gmm_speakers(name).means(range(4))
    background, own = likelihoods(ubm), [likelihoods(kaldi_gmm(gmm, means)) for means in speakers]
    expected = [
        own[m][u] - background[u] for m, u in zip(trials.model, trials.utterance, strict=True)
    ]
    assert lattice_run.scores(system).score == pytest.approx(np.array(expected), abs=1e-3)
