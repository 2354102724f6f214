"""Which sequences of relations lead away from a node, and where one of them ends."""

import numpy as np
from scipy.sparse import csr_array

from foodkg_store.numeric.paths.graph import Edges, Flags, Numbers, numbers
from foodkg_store.numeric.ragged import spans

MOST_HOPS = 3
# Pads a path of fewer hops.
NO_STEP = -1
# So many ends of a path are enough to see which relations leave them.
SAMPLED_ENDS = 300
# A relation is usual for a node if this share of the nodes that are reached in the same way have it.
USUAL_SHARE = 0.005


class RelationPaths:
    """Over a `fact_graph` without symmetric predicates, so that `relation ^ 1` leads back."""

    def __init__(self, edges: Edges, relation_count: int) -> None:
        self.edges, self.relation_count = edges, relation_count
        self._keys = edges.rows * relation_count + edges.relations
        self._sample = edges.thinned(SAMPLED_ENDS)
        nodes, relations = np.divmod(self._keys[np.diff(self._keys, prepend=-1) > 0], relation_count)
        has = csr_array((np.ones(len(nodes), np.float32), (nodes, relations)), (edges.row_count, relation_count))
        together = (has.T @ has).toarray()
        self._starts = has.T.tocsr()
        # Of the nodes that have the row's relation, the share that have the column's.
        self.cooccurrence = together / np.maximum(together.diagonal(), 1)[:, None]
        self._bits = np.zeros((edges.row_count, relation_count // 64 + 1), np.uint64)
        np.bitwise_or.at(self._bits, (nodes, relations // 64), np.uint64(1) << (relations % 64).astype(np.uint64))

    def starts(self, relation: int) -> Numbers:
        """The nodes that have the relation."""
        return numbers(self._starts.indices[self._starts.indptr[relation] : self._starts.indptr[relation + 1]])

    def relations_of(self, nodes: Numbers) -> Flags:
        return self._flags(np.bitwise_or.reduce(self._bits[nodes], axis=0, keepdims=True)).ravel()

    def follow(self, nodes: Numbers, relation: int, most: float = np.inf) -> Numbers:
        """The distinct ends; none if more than `most` edges lead to them."""
        keys = nodes * self.relation_count + relation
        first, last = self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")
        return numbers([]) if (last - first).sum() > most else _distinct(self.edges.ends[spans(first, last)[1]])

    def paths_from(self, start: int) -> tuple[Numbers, Flags]:
        """Rows of relations that never return to the start, and whether each path exists.

        One that does not exist lacks only its last step, which is usual for such nodes.
        """
        own = self.relations_of(numbers([start]))
        usual = self.cooccurrence[own].min(axis=0, initial=1) > USUAL_SHARE
        found = [_extended(np.zeros((1, 0), np.int64), own[None], usual[None])]
        paths, owners, nodes = np.zeros((1, 0), np.int64), numbers([0]), numbers([start])
        for _ in range(MOST_HOPS - 1):
            came_from, at = spans(self._sample.offsets[nodes], self._sample.offsets[nodes + 1])
            codes = (owners[came_from] * self.relation_count + self._sample.relations[at]) << 32 | self._sample.ends[at]
            codes = _distinct(codes[self._sample.ends[at] != start])
            if not len(codes):
                break
            is_first = np.diff(codes >> 32, prepend=-1) > 0
            before, last = np.divmod(codes[is_first] >> 32, self.relation_count)
            paths, owners, nodes = np.column_stack([paths[before], last]), np.cumsum(is_first) - 1, codes & 0xFFFFFFFF
            onward = self._flags(np.bitwise_or.reduceat(self._bits[nodes], np.flatnonzero(is_first)))
            found.append(_extended(paths, onward, self.cooccurrence[last ^ 1] > USUAL_SHARE))
            kept = np.arange(len(owners)) - owners.searchsorted(owners) < SAMPLED_ENDS
            owners, nodes = owners[kept], nodes[kept]
        return np.concatenate([rows for rows, _ in found]), np.concatenate([exists for _, exists in found])

    def _flags(self, bits: np.ndarray) -> Flags:
        return np.unpackbits(bits.view(np.uint8), axis=1, count=self.relation_count, bitorder="little").astype(bool)


def _extended(paths: Numbers, present: Flags, usual: Flags) -> tuple[Numbers, Flags]:
    before, last = np.nonzero(present | usual)
    rows = np.full((len(last), MOST_HOPS), NO_STEP)
    rows[:, : paths.shape[1]], rows[:, paths.shape[1]] = paths[before], last
    return rows, present[before, last]


def _distinct(values: np.ndarray) -> Numbers:
    """Several times faster than `np.unique` on small arrays."""
    ordered = np.sort(values).astype(np.int64, copy=False)
    return ordered[np.diff(ordered, prepend=-1) > 0]
