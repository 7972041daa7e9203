"""The walk through a binary `CompactLattice`. It is compiled, so import it only where it runs.

In 32-bit words, a state is a weight, two words that count its arcs, and the arcs. An arc is two
labels, a weight and the next state. A weight is two costs, a length and that many transition ids.
"""

import numpy as np
from numba import njit

_INFINITY = 0x7F800000  # the cost of ending in a state that is not final


@njit(cache=True)
def _stored_arcs(words: np.ndarray, states: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each state's first arc, and each arc's target and the place of its weight.

    A final weight becomes an arc to one more node.
    """
    first = np.zeros(states + 2, np.int32)
    target, weight = np.empty(len(words) // 5, np.int32), np.empty(len(words) // 5, np.int32)
    place = arcs = 0
    for state in range(states):
        if words[place] != _INFINITY:
            target[arcs], weight[arcs] = states, place
            arcs += 1
        place += 5 + words[place + 2]
        for _ in range(words[place - 2]):
            weight[arcs] = place + 2
            place += 6 + words[place + 4]
            target[arcs] = words[place - 1]
            arcs += 1
        first[state + 1] = arcs
    first[-1] = arcs
    return first, target[:arcs], weight[:arcs]


@njit(cache=True)
def ordered_arcs(words: np.ndarray, start: int, states: int) -> tuple[np.ndarray, ...]:
    """The fields of a `Lattice`, with the costs still as words."""
    first, stored_target, weight = _stored_arcs(words, states)
    size = len(weight)
    source, target = np.empty(size, np.int32), np.empty(size, np.int32)
    cost, offsets = np.empty(size, np.int32), np.zeros(size + 1, np.int32)
    frames, transitions = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    time, arcs_to_come = np.zeros(states + 1, np.int32), np.zeros(states + 1, np.int32)
    for node in stored_target:
        arcs_to_come[node] += 1
    ready, arc, step = [start], 0, 0
    while ready:
        state = ready.pop()
        for stored in range(first[state], first[state + 1]):
            place, node = weight[stored], stored_target[stored]
            source[arc], target[arc], cost[arc] = state, node, words[place]
            for n in range(words[place + 2]):
                frames[step], transitions[step] = time[state] + n, words[place + 3 + n]
                step += 1
            arc += 1
            offsets[arc], time[node] = step, time[state] + words[place + 2]
            arcs_to_come[node] -= 1
            if not arcs_to_come[node]:
                ready.append(node)
    return (
        source[:arc],
        target[:arc],
        cost[:arc],
        offsets[: arc + 1],
        frames[:step],
        transitions[:step],
    )
