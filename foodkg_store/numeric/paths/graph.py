"""A graph whose edges have a relation, in compressed sparse rows.

A *triple* is a row of (subject, predicate, object). Predicate `p` gives two *relations*: `2p` leads from subject to
object and `2p + 1` leads back, except that a symmetric predicate has `2p` in both directions.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foodkg_store.numeric.ragged import spans

Numbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

MAX_EDGES_PER_RELATION = 500


def numbers(values: ArrayLike) -> Numbers:
    """A fresh array of the one type that the kernels are compiled for."""
    return np.array(values, np.int64, order="C")


class Edges(NamedTuple):
    """Row `n` has the edges `offsets[n] : offsets[n + 1]`, ordered by relation and then by end."""

    offsets: Numbers
    relations: NDArray[np.int32]
    ends: NDArray[np.int32]
    weights: NDArray[np.float32]

    @property
    def row_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def rows(self) -> Numbers:
        """The row that each edge belongs to."""
        return np.repeat(np.arange(self.row_count), np.diff(self.offsets))

    def take(self, rows: Numbers) -> "Edges":
        """These rows in this order; -1 gives an empty one."""
        sizes = np.where(rows < 0, 0, self.offsets[rows + 1] - self.offsets[rows])
        offsets = np.r_[0, np.cumsum(sizes)].astype(np.int64)
        _, chosen = spans(self.offsets[rows], self.offsets[rows] + sizes)
        return Edges(offsets, self.relations[chosen], self.ends[chosen], self.weights[chosen])

    def only(self, kept: Flags) -> "Edges":
        chosen = np.flatnonzero(kept)
        return Edges(chosen.searchsorted(self.offsets), self.relations[chosen], self.ends[chosen], self.weights[chosen])

    @property
    def run_sizes(self) -> Numbers:
        """The lengths of the runs of edges that have one row and one relation."""
        is_first = np.diff(self.relations, prepend=-1, append=-1) != 0
        is_first[self.offsets] = True
        return np.diff(np.flatnonzero(is_first))

    def thinned(self, most: int = MAX_EDGES_PER_RELATION) -> "Edges":
        """With an even sample where a row has more edges of one relation, so that copying a hub's row stays cheap."""
        sizes, is_kept = self.run_sizes, np.ones(len(self.ends), bool)
        lasts, sizes = np.cumsum(sizes)[sizes > most], sizes[sizes > most]
        runs, edges = spans(lasts - sizes, lasts)
        is_kept[edges] = (edges - lasts[runs]) * most % sizes[runs] < most
        return self.only(is_kept)

    def joined(self, other: "Edges") -> "Edges":
        """Each row with the edges of the same row of another."""
        columns: Any = zip((self.rows, *self[1:]), (other.rows, *other[1:]), strict=True)
        return edges_of(self.row_count, *(np.concatenate(pair) for pair in columns))


def edges_of(
    row_count: int, rows: ArrayLike, relations: ArrayLike, ends: ArrayLike, weights: ArrayLike | None = None
) -> Edges:
    """From parallel columns in any order. A repeated edge counts once."""
    relations, ends = np.asarray(relations, np.int32), np.asarray(ends, np.int32)
    relation_count, node_count = int(relations.max(initial=0)) + 1, int(ends.max(initial=0)) + 1
    keys, kept = np.unique((numbers(rows) * relation_count + relations) * node_count + ends, return_index=True)
    offsets = numbers(keys.searchsorted(np.arange(row_count + 1) * relation_count * node_count))
    strengths = np.ones(len(kept), np.float32) if weights is None else np.asarray(weights, np.float32)[kept]
    return Edges(offsets, relations[kept], ends[kept], strengths)


def inverse_relations(symmetric: Flags) -> Numbers:
    """For each relation, the one that leads back."""
    relations = np.arange(2 * len(symmetric))
    return np.where(np.repeat(symmetric, 2), relations & ~1, relations ^ 1)


def forwards(triples: NDArray[Any]) -> Numbers:
    """Rows of (start, relation, end), from each triple's subject to its object."""
    steps = numbers(triples).reshape(-1, 3)
    steps[:, 1] *= 2
    return steps


def both_ways(triples: NDArray[Any], symmetric: Flags) -> Numbers:
    """Rows of (start, relation, end): every triple forwards, then every triple backwards."""
    steps = forwards(triples)
    return np.concatenate([steps, turned(steps, inverse_relations(symmetric))])


def turned(steps: Numbers, inverse: Numbers) -> Numbers:
    """Rows of (start, relation, end), seen from their other end."""
    return np.column_stack([steps[:, 2], inverse[steps[:, 1]], steps[:, 0]])


def fact_graph(node_count: int, triples: NDArray[Any], symmetric: Flags) -> Edges:
    return edges_of(node_count, *both_ways(triples, symmetric).T)
