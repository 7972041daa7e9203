"""The likelihood of whole lattices, under the background model and many speaker models at once.

Arcs overlap heavily, so each distinct (frame, state), here called a cell, is scored once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kaldi_local.gaussians import Gaussians, expanded
from kaldi_local.lattices import Lattice
from kaldi_local.model import Hmm
from promptsv.errors import PromptsvError
from promptsv.scoring.by_state import ByState
from promptsv.scoring.rescoring import ScoredPath, frame_ratios, log_sum_exp


@dataclass(frozen=True)
class ScoredLattice(ScoredPath):
    """`features` are the recording's, and `frames` and `pdfs` are those of its cells."""

    frames: np.ndarray
    lattice: Lattice
    cells: np.ndarray  # the cell of each of the lattice's steps

    @classmethod
    def of(
        cls,
        key: int,
        features: np.ndarray,
        models: np.ndarray,
        lattice: Lattice,
        pdf_of: np.ndarray,
    ) -> "ScoredLattice":
        from promptsv.scoring.forward import distinct_cells

        pdfs, frames, cells = distinct_cells(pdf_of[lattice.transitions], lattice.frames)
        return cls(key, features, pdfs, models, frames, lattice, cells)


def rescoring_pdfs(decoder: Hmm, hmm: Hmm) -> np.ndarray:
    """The pdf of `hmm` for each transition id of `decoder`: that of the same phone and state."""
    if decoder.phones == hmm.phones and decoder.tree.read_bytes() == hmm.tree.read_bytes():
        return decoder.pdf_of
    table = np.zeros((hmm.phones.unit_end, hmm.state_of.max() + 1), hmm.pdf_of.dtype)
    table[hmm.phone_of, hmm.state_of] = hmm.pdf_of
    if decoder.phones != hmm.phones or (table[hmm.phone_of, hmm.state_of] != hmm.pdf_of).any():
        raise PromptsvError(
            f"The model {hmm.folder.name} cannot rescore the lattices of {decoder.folder.name}. "
            "Make it its own decoder, or give it `senones: 0` and the decoder's `states`."
        )
    return table[decoder.phone_of, decoder.state_of]


def lattice_totals(
    gaussians: Gaussians,
    means: np.ndarray,
    lattices: Sequence[ScoredLattice],
    scale: float,
    unadapted: np.ndarray,
) -> np.ndarray:
    """log P(O | model) of equation 6, with scaled acoustics. -> [lattices, models + 1]

    The last column is the background model's. The `unadapted` pdfs are its own in every model.
    """
    from promptsv.scoring.forward import forward

    x = np.concatenate([own.features for own in lattices])
    starts = np.cumsum([0, *(len(own.features) for own in lattices)])
    frames = np.concatenate([own.frames + starts[n] for n, own in enumerate(lattices)])
    grouped = ByState.of(np.concatenate([own.pdfs for own in lattices]))
    background = np.empty(len(grouped.order), np.float32)
    ratios = np.zeros((len(grouped.order), len(means)), np.float32)
    for pdf, run in grouped.runs.items():
        own_x = x[frames[grouped.order[run]]]
        if pdf in unadapted:
            rows = slice(*gaussians.offsets[pdf : pdf + 2])
            background[run] = log_sum_exp(gaussians.coefficients[rows] @ expanded(own_x).T)
        else:
            background[run] = frame_ratios(gaussians, pdf, means, own_x, ratios[run])
    ends = np.cumsum([len(own.pdfs) for own in lattices])
    totals = []
    for own, rows_of_cells in zip(lattices, np.split(grouped.places, ends[:-1]), strict=True):
        arcs = own.lattice.source, own.lattice.target, own.lattice.graph_cost, own.lattice.offsets
        totals.append(forward(*arcs, rows_of_cells[own.cells], background, ratios, scale))
    return np.array(totals)


def lattice_ratios(
    gaussians: Gaussians,
    means: np.ndarray,
    lattices: Sequence[ScoredLattice],
    scale: float,
    unadapted: np.ndarray,
) -> np.ndarray:
    """The log of equation 1, with the scale divided out again. -> [lattices, models]"""
    totals = lattice_totals(gaussians, means, lattices, scale, unadapted)
    return (totals[:, :-1] - totals[:, -1:]) / scale
