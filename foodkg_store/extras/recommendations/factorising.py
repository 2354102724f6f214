"""Factorises interactions and the graph in turns, through item vectors that both share.

The idea is MKR's (Wang et al. 2019). Here both tasks are weighted least squares (Hu, Koren and Volinsky 2008): a user
scores an item, and a (relation, other end) scores the item as its missing end, each by a dot product.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.jit import compiled
from foodkg_store.numeric.threads import run_jobs

GRADIENT_STEPS = 3
ROWS_PER_JOB = 2048


class NormalEquations(NamedTuple):
    """Row `n` is linked to the fixed vectors `ends[offsets[n] : offsets[n + 1]]`, each of which counts by its share."""

    offsets: NDArray[np.int64]
    ends: NDArray[np.int32]
    fixed: Matrix
    shares: Matrix
    gram: Matrix
    confidence: np.float32


def factorise(
    interactions: csr_array, facts: csr_array, plan: Plan, advance: Callable[[float], None]
) -> tuple[Matrix, Matrix]:
    """From users by items and attributes by items, the vectors of the items and of the attributes."""
    users = interactions.shape[0]
    holders = vstack([interactions, facts], format="csr")
    held = holders.T.tocsr()
    items = np.random.default_rng(plan.seed).normal(0, 0.1, (held.shape[0], plan.dimensions)).astype(np.float32)
    others = np.zeros((holders.shape[0], plan.dimensions), np.float32)
    shares = np.where(np.arange(len(others)) < users, 1, plan.graph_weight).astype(np.float32)
    for _ in range(plan.epochs):
        _improve(others, holders, items, np.ones(len(items), np.float32), plan)
        _improve(items, held, others, shares, plan)
        advance(1 / plan.epochs)
    return items, others[users:]


def _improve(vectors: Matrix, links: csr_array, fixed: Matrix, shares: Matrix, plan: Plan) -> None:
    gram = (fixed.T * shares) @ fixed + np.float32(plan.decay) * np.eye(plan.dimensions, dtype=np.float32)
    offsets, ends = links.indptr.astype(np.int64), links.indices.astype(np.int32, copy=False)
    equations = NormalEquations(offsets, ends, fixed, shares, gram, np.float32(plan.confidence))

    def work(first: int) -> None:
        last = min(first + ROWS_PER_JOB, len(vectors))
        _descend(equations, vectors, first, last, np.empty((3, plan.dimensions), np.float32))

    run_jobs(work, range(0, len(vectors), ROWS_PER_JOB), plan.threads)


@compiled
def _descend(equations: NormalEquations, vectors: Matrix, first: int, last: int, scratch: Matrix) -> None:
    """A few conjugate-gradient steps for each row, from where it is."""
    residual, direction, image = scratch[0], scratch[1], scratch[2]
    for row in range(first, last):
        _apply(equations, row, vectors[row], equations.confidence + np.float32(1), image)
        for at in range(len(image)):
            residual[at] = direction[at] = -image[at]
        size = _dot(residual, residual)
        for _ in range(GRADIENT_STEPS):
            if size < 1e-12:
                break
            _apply(equations, row, direction, np.float32(0), image)
            step = size / _dot(direction, image)
            _add(vectors[row], step, direction)
            _add(residual, -step, image)
            before, size = size, _dot(residual, residual)
            for at in range(len(image)):
                direction[at] = residual[at] + size / before * direction[at]


@compiled
def _apply(equations: NormalEquations, row: int, vector: Matrix, target: np.float32, image: Matrix) -> None:
    """The row's normal matrix times a vector, less `target` times the sum of what the row is linked to."""
    offsets, ends, fixed, shares, gram, confidence = equations
    for at in range(len(vector)):
        image[at] = _dot(gram[at], vector)
    for end in ends[offsets[row] : offsets[row + 1]]:
        _add(image, shares[end] * (confidence * _dot(fixed[end], vector) - target), fixed[end])


@compiled
def _add(total: Matrix, factor: np.float32, vector: Matrix) -> None:
    for at in range(len(total)):
        total[at] += factor * vector[at]


@compiled
def _dot(one: Matrix, other: Matrix) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total
