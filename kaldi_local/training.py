"""Viterbi training of background HMMs: monophones or whole words, then tied triphones.

Early passes use a subset of the speech, which is what makes the schedule short. Work is cut into
blocks by the data alone, so the model does not depend on the number of threads.
"""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kaldi_local.archives import MatrixStore, int_vector_entries, matrix_entries, read_int_vectors
from kaldi_local.errors import KaldiError
from kaldi_local.features import FRAMES_PER_SECOND
from kaldi_local.graphs import prompt_graphs
from kaldi_local.model import Hmm
from kaldi_local.phones import SILENCE, Pronunciations
from kaldi_local.runner import Command, In, Out, run, stream
from kaldi_local.search import align_transcripts
from kaldi_local.seeding import seed_alignment
from kaldi_local.trees import tie_states

_BLOCK_FRAMES = 60_000
_MOST_BLOCKS = 128
_KEPT_FRAMES = 500_000
_BEAM = 25  # Kaldi's customary 10 loses the best paths of accented speech, and is hardly faster.
_SUBSET_FRAMES_PER_GAUSSIAN = 200
_LEAST_SUBSET_FRAMES = 15 * 60 * FRAMES_PER_SECOND
# Neighbouring frames tell much the same, so a pass that has more than it needs counts every few.
_COUNTED_FRAMES_PER_GAUSSIAN, _WIDEST_STRIDE = 100, 3
_TREE_FRAMES_PER_SENONE = 1000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """Sizes and schedule. No `senones` means context-independent models."""

    gaussians: int
    senones: int
    monophone_iterations: int
    triphone_iterations: int
    realign_every: int
    equal_mixtures: bool = False  # otherwise common states get more of the Gaussians


@dataclass
class Block:
    """Utterances that one Kaldi process works on, and their current alignments."""

    keys: list[int]
    statistics: Path
    alignments: dict[int, np.ndarray] = field(default_factory=dict)
    age: int = 0  # updates of the model since those were made
    graphs: dict[int, memoryview] = field(default_factory=dict)  # for the present tree


class Trainer:
    """The passes of training. Each acts on `hmm`, whose files are replaced as it improves."""

    equal_mixtures = False

    def __init__(
        self, hmm: Hmm, store: MatrixStore, pronounced: Mapping[int, Pronunciations], threads: int
    ) -> None:
        self.store, self.pronounced, self._threads = store, pronounced, threads
        self._scratch = TemporaryDirectory()
        keys = sorted(pronounced)
        frames = sum(store.frames[key] for key in keys)
        # Dealt out, so that any few blocks hold all kinds of speakers. Even, for two cores.
        count = min(2 * -(-frames // (2 * _BLOCK_FRAMES)), _MOST_BLOCKS, len(keys))
        self.blocks = [
            Block(keys[n::count], Path(self._scratch.name, str(n))) for n in range(count)
        ]
        self._block_frames = frames / count
        hmm.folder.mkdir(parents=True, exist_ok=True)
        self.use(hmm)

    def use(self, hmm: Hmm) -> None:
        """The features of the blocks that most passes work on are made once."""
        self.hmm = hmm
        often = self.blocks[: int(_KEPT_FRAMES / self._block_frames)]
        self._kept = {key: hmm.features(self.store[key]) for block in often for key in block.keys}

    def _features_of(self, key: int) -> np.ndarray:
        return self._kept[key] if key in self._kept else self.hmm.features(self.store[key])

    def each[T](self, work: Callable[[Block], T], blocks: Iterable[Block]) -> list[T]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(work, blocks))

    def features(self, keys: Iterable[int], stride: int = 1) -> In:
        return In(matrix_entries((key, self._features_of(key)[::stride]) for key in keys), "ark:")

    def accumulate(self, command: Command, blocks: Sequence[Block], stride: int = 1) -> list[Path]:
        """Run `COMMAND model features alignments statistics` on each block."""

        def work(block: Block) -> Path:
            paths = ((key, path[::stride]) for key, path in block.alignments.items())
            inputs = (
                self.features(block.alignments, stride),
                In(int_vector_entries(paths), "ark,s,cs:"),
            )
            run([*command, self.hmm.model, *inputs, Out(block.statistics)])
            return block.statistics

        return self.each(work, [block for block in blocks if block.alignments])

    def start(self, blocks: Sequence[Block]) -> None:
        """Make single-Gaussian monophones from the seed alignments."""
        hmm, keys = self.hmm, chain.from_iterable(block.keys for block in blocks)
        features = replace(self.features(islice(keys, 50)), prefix="--train-feats=ark:")
        topology, dimensions = In([hmm.phones.topology()]), str(3 * hmm.cepstra)
        run(["gmm-init-mono", features, topology, dimensions, Out(hmm.model), Out(hmm.tree)])
        for block in blocks:
            block.alignments = {
                key: seed_alignment(hmm, self.pronounced[key], self.store[key][:, 0])
                for key in block.keys
            }
        # The seed gives quiet frames to silence's states in turn, so a stride could miss some.
        self.estimate(blocks, 0, "--update-flags=mvw", every_frame=True)

    def realign(self, blocks: Sequence[Block], age: int = 0) -> None:
        """Those whose alignments are at least so old, or that have none."""

        def work(block: Block) -> None:
            pronounced = {key: self.pronounced[key] for key in block.keys}
            block.graphs = block.graphs or prompt_graphs(self.hmm, pronounced)
            block.alignments = align_transcripts(self.hmm, block.graphs, self._features_of, _BEAM)
            block.age = 0

        self.each(work, [block for block in blocks if block.age >= age or not block.alignments])
        if not any(block.alignments for block in blocks):
            raise KaldiError("No background recording is long enough for its transcript.")

    def estimate(
        self, blocks: Sequence[Block], gaussians: int, *options: str, every_frame: bool = False
    ) -> None:
        """One update of the model from the current alignments, then growth to `gaussians`."""
        frames = sum(len(path) for block in blocks for path in block.alignments.values())
        wanted = _COUNTED_FRAMES_PER_GAUSSIAN * max(gaussians, len(self.hmm.gaussians.weights))
        stride = 1 if every_frame else min(max(frames // wanted, 1), _WIDEST_STRIDE)
        statistics = self.accumulate(["gmm-acc-stats-ali"], blocks, stride)
        power = 0 if self.equal_mixtures else 0.25
        # Splitting widely lets new Gaussians part within the few iterations that follow.
        growth = [f"--mix-up={gaussians}", "--perturb-factor=0.1", f"--power={power}"]
        model = run(
            ["gmm-sum-accs", "-", *statistics],
            ["gmm-est", *growth, *options, self.hmm.model, "-", "-"],
        )
        self.hmm.model.write_bytes(model)
        self.hmm = replace(self.hmm)  # forgets the parameters that were read before
        for block in blocks:
            block.age += 1

    def iterate(self, iterations: int, gaussians: int, every: Sequence[int]) -> None:
        """Grow the mixtures evenly on a log scale during the first three quarters of the passes.

        The speech grows with them. It is realigned after every[0] passes while there is little of
        it, and then after every[1].
        """
        first, least = len(self.hmm.gaussians.weights), self.subset()
        growing = max(1, iterations * 3 // 4)
        for iteration in range(1, iterations + 1):
            wanted = round(first * (gaussians / first) ** min(1, iteration / growing))
            subset = self.subset(_SUBSET_FRAMES_PER_GAUSSIAN * wanted)
            self.realign(subset, every[len(subset) > len(least)])
            self.estimate(subset, wanted)
            log.debug("pass %d of %d", iteration, iterations)

    def tie(self, blocks: Sequence[Block], senones: int) -> None:
        """Replace the monophones by tied triphones, and carry the alignments over."""
        statistics = self.accumulate(["acc-tree-stats", f"--ci-phones={SILENCE}"], blocks)
        monophones = In([self.hmm.model.read_bytes()])
        self.hmm = hmm = replace(self.hmm)
        tie_states(statistics, senones, hmm)

        def convert(block: Block) -> None:
            old = In(int_vector_entries(block.alignments.items()), "ark:")
            with stream(["convert-ali", monophones, hmm.model, hmm.tree, old, "ark:-"]) as output:
                converted = dict(read_int_vectors(output))
            if converted.keys() != block.alignments.keys():
                raise KaldiError("convert-ali lost some of the training alignments.")
            block.alignments, block.age, block.graphs = converted, 1, {}

        self.each(convert, [block for block in blocks if block.alignments])

    def subset(self, frames: int = 0) -> Sequence[Block]:
        """Enough of the blocks to hold this many frames."""
        pairs = math.ceil(max(_LEAST_SUBSET_FRAMES, frames) / (2 * self._block_frames))
        return self.blocks[: 2 * pairs]

    def train(self, recipe: Recipe) -> dict[int, np.ndarray]:
        blocks, gaussians, self.equal_mixtures = (
            self.blocks,
            recipe.gaussians,
            recipe.equal_mixtures,
        )
        if recipe.senones:
            # These monophones only have to align the speech for the tree.
            gaussians = min(gaussians, 3 * len(self.hmm.phones.names) * self.hmm.phones.states)
        self.start(self.subset())
        self.iterate(recipe.monophone_iterations, gaussians, (1, recipe.realign_every))
        if recipe.senones:
            self.realign(for_tree := self.subset(_TREE_FRAMES_PER_SENONE * recipe.senones))
            self.tie(for_tree, recipe.senones)
            for block in blocks[len(for_tree) :]:
                block.alignments, block.graphs = {}, {}
            self.iterate(recipe.triphone_iterations, recipe.gaussians, [recipe.realign_every] * 2)
        self.realign(blocks)
        # Growth shares the Gaussians out anew each time and takes none away, so it overshoots.
        most = max(recipe.gaussians, len(self.hmm.gaussians.sizes))
        self.estimate(blocks, recipe.gaussians, f"--mix-down={most}")
        return self.finish()

    def finish(self) -> dict[int, np.ndarray]:
        """The last update. Returns the alignments; an utterance that has none is left out."""
        self.estimate(self.blocks, 0, every_frame=True)
        self.hmm.save_settings()
        self._scratch.cleanup()
        return dict(sorted(item for block in self.blocks for item in block.alignments.items()))
