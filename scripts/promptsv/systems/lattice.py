"""Lattice paper, equations 4 to 6: both models are summed over the lattice of a free decoding."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kaldi_local.archives import read_wanted
from kaldi_local.lattices import LatticeStore
from kaldi_local.model import Hmm
from promptsv.base.unscorable import Unscorable
from promptsv.scoring.lattice_rescoring import ScoredLattice, lattice_ratios, rescoring_pdfs
from promptsv.scoring.rescoring import in_blocks
from promptsv.scoring.scores import Scores
from promptsv.scoring.shard_job import ShardJob
from promptsv.systems.methods import ADAPTED_HMM, Method


def lattice_ratio(job: ShardJob) -> Scores:
    """The log ratio of the two sums, for each voiced frame of the lattice's best path."""
    hmm, trials, system = job.hmm, job.trials, job.system
    decoder, store = Hmm.load(job.input("decoder")), LatticeStore(job.inputs["decoder_lattices"])
    pdf_of, recordings = rescoring_pdfs(decoder, hmm), trials.recordings
    paths = read_wanted(job.inputs["decoder_paths"], recordings)
    voiced = {key: decoder.is_voiced[path].sum() for key, path in paths.items()}
    values, unscorable = np.zeros(len(trials)), np.zeros(len(trials), np.int8)

    def lattices() -> Iterator[ScoredLattice]:
        for key, own in recordings.items():
            if (lattice := store.get(key)) is None:
                unscorable[own] = Unscorable.NOT_DECODED
            elif not voiced[key]:
                unscorable[own] = Unscorable.NO_VOICED_FRAME
            else:
                test = key, job.features(key), trials.model[own]
                yield ScoredLattice.of(*test, lattice, pdf_of, system["state_shift"])

    unadapted = hmm.silence_pdfs[:0] if system["keep_silence"] else hmm.silence_pdfs
    score = partial(lattice_ratios, scale=float(system["acoustic_scale"]), unadapted=unadapted)
    for test, ratios in in_blocks(score, hmm.gaussians, job.speakers, lattices()):
        frames = len(test.features) if system["keep_silence"] else voiced[test.key]
        values[recordings[test.key]] = ratios / frames
    return Scores.of(values, unscorable)


METHOD = Method(
    lattice_ratio,
    needs=(*ADAPTED_HMM, "decoder", "decoder_lattices", "decoder_paths"),
    needs_prompts=False,
    options={"keep_silence": False, "acoustic_scale": 0.1, "state_shift": 4},
    names={"model": "model", "adaptation": "adaptation", "decoder": "model"},
)
