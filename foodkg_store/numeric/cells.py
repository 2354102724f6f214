"""Many unit vectors sorted into cells by k-means, so that a search reads only the cells nearest its query."""

import numpy as np
from numpy.typing import NDArray

from foodkg_store.numeric.exact import Matrix, Rows, top_k
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.ragged import best_of_groups

# Fewer vectors than this are scanned.
MIN_VECTORS = 150_000
PROBES, SAMPLE_PER_CELL, ROUNDS = 16, 40, 4


def build_cells(vectors: Matrix, seed: int) -> tuple[Matrix, NDArray[np.int32]]:
    """The centres, and each vector's cell."""
    count = round(len(vectors) ** 0.5)
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[: count * SAMPLE_PER_CELL]]
    centres = sample[:count]
    for _ in range(ROUNDS):
        sums = centres.copy()
        np.add.at(sums, top_k(sample, centres, 1)[0][:, 0], sample)
        centres = unit(sums)
    return centres, top_k(vectors, centres, 1)[0][:, 0].astype(np.int32)


class Cells:
    def __init__(self, vectors: Matrix, centres: Matrix, cells: NDArray[np.int32]) -> None:
        self._vectors, self._centres = vectors, centres
        order = np.argsort(cells, kind="stable")
        self._members = np.split(order, cells[order].searchsorted(np.arange(1, len(centres))))

    def search(self, queries: Matrix, k: int, allowed: NDArray[np.bool_]) -> tuple[Rows, Rows]:
        """The positions of the queries, each with up to k allowed rows, best first. The batch makes no difference."""
        return self._search(queries, k, allowed)[:2]

    def top_k(self, queries: Matrix, k: int) -> tuple[Rows, Matrix]:
        """As the exact `top_k`. Where the cells hold fewer than k, the rest have a cosine of -1."""
        asking, found, products = self._search(queries, k, None)
        rows, cosines = np.zeros((len(queries), k), np.intp), np.full((len(queries), k), -1, np.float32)
        places = asking, np.arange(len(asking)) - asking.searchsorted(asking)
        rows[places], cosines[places] = found, products
        return rows, cosines

    def _search(self, queries: Matrix, k: int, allowed: NDArray[np.bool_] | None) -> tuple[Rows, Rows, Matrix]:
        probed = top_k(queries, self._centres, PROBES)[0]
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))]
        for cell in np.unique(probed):
            asking, members = np.flatnonzero((probed == cell).any(axis=1)), self._members[cell]
            rows, cosines = top_k(
                queries[asking], self._vectors, k, members if allowed is None else members[allowed[members]]
            )
            found.append((np.repeat(asking, rows.shape[1]), rows.ravel(), cosines.ravel()))
        asking, rows, cosines = map(np.concatenate, zip(*found, strict=True))
        best = best_of_groups(asking, cosines, k)
        return asking[best], rows[best], cosines[best]
