"""Exact top-k by dot product, in blocks of bounded size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]

SCORES_PER_BLOCK = 2**23
CANDIDATES_PER_BLOCK = 2**15
PAIRS_PER_BLOCK = 128
# Copying a row out costs about as much as scoring this many where they lie.
COPY_COST = 6
# More than a matrix product and a row-by-row product of unit vectors differ by.
ROUNDING = 1e-5
# Whole numbers are exact in single precision up to 2**24, a little over the square of this.
GRID = 4000


def top_k(
    queries: NDArray[Any], candidates: NDArray[Any], k: int, among: NDArray[np.integer] | None = None
) -> tuple[Rows, Matrix]:
    """For each query, the rows of the `k` candidates with the greatest dot product, and those products.

    Best first, with ties going to the lower row. `among` limits the candidates to some rows, given in ascending order.
    A matrix product rounds differently from one place in a block to the next, so it only draws up a shortlist, which is
    scored pair by pair. Equal vectors then tie exactly, and a score does not depend on the rest of the batch.
    """
    queries = np.ascontiguousarray(queries, np.float32)
    count = len(candidates) if among is None else len(among)
    k = max(0, min(k, count))
    rows, scores = np.empty((len(queries), 0), np.intp), np.empty((len(queries), 0), np.float32)
    if not k or not len(queries):
        return rows.reshape(len(queries), k), scores.reshape(len(queries), k)
    for first in range(0, count, CANDIDATES_PER_BLOCK):
        block, chosen = _block(candidates, among, slice(first, first + CANDIDATES_PER_BLOCK), len(queries))
        step = SCORES_PER_BLOCK // len(block)
        found = [_best(queries[at : at + step], block, chosen, k) for at in range(0, len(queries), step)]
        rows = np.hstack([rows, first + np.vstack([best for best, _ in found])])
        scores = np.hstack([scores, np.vstack([products for _, products in found])])
        if first:
            order = np.argsort(-scores, kind="stable")[:, :k]
            rows, scores = np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)
    return (rows if among is None else among[rows].astype(np.intp)), scores


def paired_products(left: Matrix, left_rows: NDArray[Any], right: Matrix, right_rows: NDArray[Any]) -> Matrix:
    """The dot product of each pair of rows. They are copied out a few at a time, so that they stay in the cache."""
    products = np.empty(len(left_rows), np.float32)
    for first in range(0, len(products), PAIRS_PER_BLOCK):
        span = slice(first, first + PAIRS_PER_BLOCK)
        products[span] = np.vecdot(left.take(left_rows[span], 0), right.take(right_rows[span], 0))
    return products


def reproducible_products(left: Matrix, right: Matrix) -> Matrix:
    """`left @ right.T` for unit vectors, to about four digits. None depends on the other rows, as no sum is rounded."""
    products: Matrix = np.rint(left * GRID) @ np.rint(right * GRID).T
    products /= GRID**2
    return products


def _block(
    candidates: NDArray[Any], among: NDArray[np.integer] | None, span: slice, query_count: int
) -> tuple[Matrix, NDArray[np.integer] | None]:
    """Some candidates to multiply by, and which of them count, if not all."""
    if among is None:
        return np.ascontiguousarray(candidates[span], np.float32), None
    rows = among[span]
    stretch = candidates[rows[0] : rows[-1] + 1]
    if query_count * len(stretch) < COPY_COST * len(rows):
        return np.ascontiguousarray(stretch, np.float32), rows - rows[0]
    return np.ascontiguousarray(candidates[rows], np.float32), None


def _best(queries: Matrix, block: Matrix, chosen: NDArray[np.integer] | None, k: int) -> tuple[Rows, Matrix]:
    rough = queries @ block.T
    if chosen is not None:
        rough = rough.take(chosen, axis=1)
    count = rough.shape[1]
    k = min(k, count)
    # The k-th best of the maxima of groups is a floor under the k-th best score, and far cheaper to find.
    groups = min(count, max(512, 8 * k))
    maxima = rough[:, : count // groups * groups].reshape(len(queries), -1, groups).max(axis=1)
    if not np.isfinite(maxima).all():
        raise ValueError("Vectors must hold finite numbers.")
    slack = ROUNDING * np.maximum(np.abs(maxima).max(axis=1), np.linalg.norm(queries, axis=1))
    floor = np.partition(maxima, -k)[:, -k] - slack
    shortlisted = rough >= floor[:, None]
    shortlisted[slack == 0, k:] = False  # a query of zeros ties with everything
    asking, rows = np.divmod(np.flatnonzero(shortlisted), count)
    scores = paired_products(queries, asking, block, rows if chosen is None else chosen[rows])
    best = np.lexsort((-scores, asking))[np.searchsorted(asking, np.arange(len(queries)))[:, None] + np.arange(k)]
    return rows[best], scores[best]
