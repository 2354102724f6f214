"""The candidates that a batch of queries is compared with, and the comparisons that models choose from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.numeric.autodiff import Array, Value, as_complex, side_by_side, vecdot

with deferred_imports():
    from foodkg_store.numeric.kge.kernels import add_nearness_gradients, fill_nearness

# Differences are taken in blocks that stay in the processor's cache.
NUMBERS_PER_BLOCK = 2**16
# Added under a square root, where rounding would otherwise decide the gradient of a distance near 0.
SMOOTHING = 1e-3


class Metric(IntEnum):
    L1 = 0
    # The sum of the moduli of complex differences.
    MODULUS = 1
    # L1 where every coordinate wraps around at 1.
    TORUS = 2


_LENGTHS: dict[Metric, Callable[[Array], Array]] = {
    Metric.L1: np.abs,
    Metric.MODULUS: lambda gap: np.abs(as_complex(gap)),
    Metric.TORUS: lambda gap: np.abs(gap - np.rint(gap)),
}


@dataclass(frozen=True)
class Tails:
    """A comparison has a row for each query: a column for each shared candidate, then one for the query's own."""

    shared: Value
    # A row for each query, or no rows at all.
    own: Value
    # Training takes distances from Numba kernels; serving compiles nothing.
    compiled: bool = False

    def projected(self, matrix: Value) -> "Tails":
        return replace(self, shared=self.shared @ matrix, own=self.own @ matrix)

    def dot(self, queries: Value) -> Value:
        products = queries @ self.shared.transposed()
        return side_by_side(products, vecdot(queries, self.own)[:, None]) if len(self.own.data) else products

    def euclidean_nearness(self, queries: Value) -> Value:
        """The L2 distances, negated. They come from a matrix product, and so cost far less than other distances."""
        shared, own = self.shared, self.own
        squares = (queries * -2) @ shared.transposed() + vecdot(queries, queries)[:, None] + vecdot(shared, shared)
        if len(own.data):
            gaps = queries + own * -1
            squares = side_by_side(squares, vecdot(gaps, gaps)[:, None])
        nearness = -np.sqrt(squares.data.clip(0, np.inf) + SMOOTHING)
        return Value(nearness, (squares,), lambda grad: (grad / nearness / 2,))

    def nearness(self, queries: Value, metric: Metric) -> Value:
        """The distances, negated."""
        query, shared, own = (np.ascontiguousarray(each.data) for each in (queries, self.shared, self.own))
        scores = np.empty((len(query), len(shared) + min(len(own), 1)), query.dtype)
        if self.compiled:
            fill_nearness(int(metric), query, shared, own, scores)
        else:
            _fill_nearness(_LENGTHS[metric], query, shared, own, scores)

        def backward(grad: Array) -> tuple[Array, ...]:
            results = tuple(map(np.zeros_like, (query, shared, own)))
            add_nearness_gradients(int(metric), (query, shared, own), grad, results)
            return results

        return Value(scores, (queries, self.shared, self.own), backward)


def _fill_nearness(lengths: Callable[[Array], Array], queries: Array, shared: Array, own: Array, scores: Array) -> None:
    size = max(1, NUMBERS_PER_BLOCK // queries.shape[1])
    for first in range(0, len(shared), size):
        block = shared[first : first + size]
        for query, row in zip(queries, scores, strict=True):
            row[first : first + len(block)] = -np.einsum("ij->i", lengths(query - block))
    if len(own):
        scores[:, -1] = -np.einsum("ij->i", lengths(queries - own))
