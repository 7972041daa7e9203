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
    arcs: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # as `forward` begins
    cells: np.ndarray

    @classmethod
    def of(
        cls,
        key: int,
        features: np.ndarray,
        models: np.ndarray,
        lattice: Lattice,
        pdf_of: np.ndarray,
        state_shift: int,
    ) -> "ScoredLattice":
        """A state may begin and end up to `state_shift` frames off, but only within its arc."""
        from promptsv.scoring.forward import distinct_cells

        pdfs = pdf_of[lattice.transitions]
        bounds = np.union1d(lattice.offsets, np.flatnonzero(np.diff(pdfs)) + 1)
        offsets = np.searchsorted(bounds, lattice.offsets)
        arc = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        first = lattice.frames[np.maximum(bounds[:-1] - state_shift, lattice.offsets[arc])]
        last = lattice.frames[np.minimum(bounds[1:] + state_shift, lattice.offsets[arc + 1]) - 1]
        spans = np.column_stack([first, last + 1])
        pairs, cells = distinct_cells(pdfs[bounds[:-1]], spans, np.diff(spans).sum(), len(features))
        pdfs, frames = pairs.T.copy()
        arcs = lattice.source, lattice.target, lattice.graph_cost, offsets, spans
        return cls(key, features, pdfs, models, frames, arcs, cells)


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
    means = np.concatenate([means, gaussians.means[None]], dtype=np.float32)
    likelihoods = np.empty((len(grouped.order), len(means)), np.float32)
    for pdf, run in grouped.runs.items():
        own_x, rows = x[frames[grouped.order[run]]], slice(*gaussians.offsets[pdf : pdf + 2])
        if pdf in unadapted:
            background = log_sum_exp(gaussians.coefficients[rows] @ expanded(own_x).T)
            likelihoods[run] = background[:, None]
        else:
            background = frame_ratios(gaussians, pdf, means, own_x, likelihoods[run])
            likelihoods[run] += background[:, None]
    places = np.split(
        grouped.places, np.cumsum([len(own.pdfs) for own in lattices[:-1]], dtype=int)
    )
    totals = np.empty((len(lattices), len(means)))
    for total, own, at in zip(totals, lattices, places, strict=True):
        sizes = int(own.arcs[1].max()) + 1, len(own.features)
        total[:] = forward(*own.arcs, at[own.cells], likelihoods, scale, *sizes)
    return totals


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
