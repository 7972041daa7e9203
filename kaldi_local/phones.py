"""The phone table and the HMM topology. With whole-word models, each word is one phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

SILENCE = 1
SILENCE_STATES = 3

type WordPronunciations = Sequence[Sequence[str]]  # one word's alternatives
type Pronunciations = Sequence[WordPronunciations]  # a prompt's words


@dataclass(frozen=True)
class PhoneSet:
    """Speech phones, numbered from 2. Kaldi sees only the numbers."""

    names: tuple[str, ...]
    states: int

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names, SILENCE + 1)}

    @property
    def unit_end(self) -> int:
        """The disambiguation symbol that closes each unit of a loop."""
        return SILENCE + len(self.names) + 1

    def topology(self) -> bytes:
        """Left-to-right HMMs: each state has a self-loop, then a step forward."""
        entries = [([SILENCE], SILENCE_STATES), (list(self.ids.values()), self.states)]
        lines = ["<Topology>"]
        for phones, states in entries:
            lines += ["<TopologyEntry> <ForPhones>", *map(str, phones), "</ForPhones>"]
            lines += [
                f"<State> {n} <PdfClass> {n} "
                f"<Transition> {n} 0.75 <Transition> {n + 1} 0.25 </State>"
                for n in range(states)
            ]
            lines += [f"<State> {states} </State> </TopologyEntry>"]
        return "\n".join([*lines, "</Topology>\n"]).encode()
