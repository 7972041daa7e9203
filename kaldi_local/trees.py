"""Decision-tree tying of triphone states."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from kaldi_local.model import Hmm
from kaldi_local.phones import SILENCE, PhoneSet
from kaldi_local.runner import In, Out, run


def _roots(phones: PhoneSet) -> bytes:
    """One tree for each phone. A vowel's tones and stresses share one, so rare ones borrow data."""
    families = defaultdict(list)
    for name, number in phones.ids.items():
        families[name.rstrip("0123456789") or name].append(str(number))
    lines = [f"shared split {' '.join(numbers)}\n" for numbers in families.values()]
    return "".join([f"not-shared not-split {SILENCE}\n", *lines]).encode()


def tie_states(statistics: Sequence[Path], senones: int, triphones: Hmm) -> None:
    """Write the tree and a model with one Gaussian a senone, from `acc-tree-stats` files."""
    phones = triphones.phones
    topology = In([phones.topology()])
    summed = In([run(["sum-tree-stats", "-", *statistics])])
    each_phone = In([b"%d\n" % number for number in [SILENCE, *phones.ids.values()]])
    questions = run(
        ["cluster-phones", f"--pdf-class-list={phones.states // 2}", summed, each_phone, "-"],
        ["compile-questions", topology, "-", "-"],
    )
    # By default Kaldi stops early, merges leaves and rounds their number down.
    exact = [
        f"--max-leaves={senones}",
        "--thresh=0",
        "--cluster-thresh=0",
        "--round-num-leaves=false",
    ]
    inputs = [summed, In([_roots(phones)]), In([questions]), topology]
    run(["build-tree", *exact, *inputs, Out(triphones.tree)])
    run(["gmm-init-model", triphones.tree, summed, topology, Out(triphones.model)])
