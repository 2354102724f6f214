"""Personalised PageRank by local pushes (Andersen, Chung and Lang 2006), and common neighbours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foodkg_store.numeric.jit import lean_kernel
from foodkg_store.numeric.paths.graph import Edges, Numbers, numbers

RESTART = 0.25
# A node passes its rank on once it holds this much for each of its edges. The work is bounded by the inverse.
TOLERANCE = 3e-4
RANK, RESIDUE, COMMON, ADAMIC_ADAR = range(4)


class Proximity(NamedTuple):
    """The figures of every node, and a list of the nodes that have any. It is reused from one start to the next."""

    figures: NDArray[np.float32]
    reached: Numbers
    queue: Numbers
    # One number: the length of that list.
    size: Numbers


def new_proximity(node_count: int) -> Proximity:
    reached, queue = np.zeros((2, node_count + 1), np.int64)
    return Proximity(np.zeros((node_count, 4), np.float32), reached, queue, numbers([0]))


@lean_kernel
def measure_proximity(graph: Edges, degrees: Numbers, seeds: NDArray[np.int32], origin: int, near: Proximity) -> int:
    """Walk from the `seeds`, the neighbours of a thing, on the first `degrees[n]` edges of each node.

    No walk enters `origin`, the thing's own node or -1. Gives how many nodes were reached.
    """
    figures, reached, queue, size = near
    for node in reached[: size[0]]:
        for column in range(4):
            figures[node, column] = 0
    count = head = tail = 0
    for seed in seeds:
        if figures[seed, RESIDUE] == 0:
            reached[count] = queue[tail] = seed
            count, tail = count + 1, tail + 1
        figures[seed, RESIDUE] += 1 / len(seeds)
    unvisited_seeds = tail
    while head != tail:
        node, head = queue[head], (head + 1) % len(queue)
        is_seed, unvisited_seeds = unvisited_seeds > 0, unvisited_seeds - 1
        held, degree = figures[node, RESIDUE], degrees[node]
        if held < TOLERANCE * degree:
            continue
        figures[node, RANK] += RESTART * held
        figures[node, RESIDUE] = 0
        ends = graph.ends[graph.offsets[node] : graph.offsets[node] + degree]
        for end in ends:
            degree -= end == origin
        for end in ends:
            if end == origin:
                continue
            before = figures[end, RESIDUE]
            if before == 0 and figures[end, RANK] == 0:
                reached[count] = end
                count += 1
            figures[end, RESIDUE] += (1 - RESTART) * held / degree
            if before < TOLERANCE * degrees[end] <= figures[end, RESIDUE] and (tail + 1) % len(queue) != head:
                queue[tail], tail = end, (tail + 1) % len(queue)
            if is_seed:
                figures[end, COMMON] += 1
                figures[end, ADAMIC_ADAR] += 1 / np.log(1 + degree)
    for at in range(count):
        figures[reached[at], RANK] += RESTART * figures[reached[at], RESIDUE]
    size[0] = count
    return count
