"""Training's inner loops: distances, their gradients, and the optimiser's step."""

import numpy as np

from foodkg_store.numeric.autodiff import Array
from foodkg_store.numeric.jit import compiled
from foodkg_store.numeric.kge.tails import Metric

_MODULUS, _TORUS = int(Metric.MODULUS), int(Metric.TORUS)
_ZERO, _TINY = np.float32(0), np.float32(1e-12)
# Most negatives are so far off that they have next to no part in the loss.
_NEGLIGIBLE = np.float32(1e-4)


@compiled
def _distance(metric: int, query: Array, tail: Array) -> np.float32:
    total = _ZERO
    if metric == _MODULUS:
        for i in range(len(query) // 2):
            real, imaginary = query[2 * i] - tail[2 * i], query[2 * i + 1] - tail[2 * i + 1]
            total += np.sqrt(real * real + imaginary * imaginary)
    elif metric == _TORUS:
        for i in range(len(query)):
            gap = query[i] - tail[i]
            total += abs(gap - np.rint(gap))
    else:
        for i in range(len(query)):
            total += abs(query[i] - tail[i])
    return total


@compiled
def _pull(metric: int, query: Array, tail: Array, grad: np.float32, to_query: Array, to_tail: Array) -> None:
    if metric == _MODULUS:
        for i in range(len(query) // 2):
            real, imaginary = query[2 * i] - tail[2 * i], query[2 * i + 1] - tail[2 * i + 1]
            scale = grad / np.sqrt(real * real + imaginary * imaginary + _TINY)
            to_query[2 * i] -= scale * real
            to_query[2 * i + 1] -= scale * imaginary
            to_tail[2 * i] += scale * real
            to_tail[2 * i + 1] += scale * imaginary
    else:
        wraps = np.float32(metric == _TORUS)
        for i in range(len(query)):
            gap = query[i] - tail[i]
            share = grad if gap > wraps * np.rint(gap) else -grad
            to_query[i] -= share
            to_tail[i] += share


@compiled
def fill_nearness(metric: int, queries: Array, shared: Array, own: Array, scores: Array) -> None:
    for column in range(len(shared)):
        for row in range(len(queries)):
            scores[row, column] = -_distance(metric, queries[row], shared[column])
    for row in range(len(own)):
        scores[row, len(shared)] = -_distance(metric, queries[row], own[row])


@compiled
def add_nearness_gradients(metric: int, vectors: tuple[Array, ...], grad: Array, totals: tuple[Array, ...]) -> None:
    (queries, shared, own), (to_queries, to_shared, to_own) = vectors, totals
    for row in range(len(queries)):
        for column in range(len(shared)):
            if abs(grad[row, column]) > _NEGLIGIBLE:
                _pull(metric, queries[row], shared[column], grad[row, column], to_queries[row], to_shared[column])
    for row in range(len(own)):
        _pull(metric, queries[row], own[row], grad[row, len(shared)], to_queries[row], to_own[row])


@compiled
def _add_penalty(vector: Array, weight: np.float32, is_complex: bool, total: Array) -> None:
    """The gradient of N3, the sum of cubed moduli (Lacroix et al. 2018)."""
    if is_complex:
        for i in range(len(vector) // 2):
            real, imaginary = vector[2 * i], vector[2 * i + 1]
            scale = weight * np.sqrt(real * real + imaginary * imaginary)
            total[2 * i] += scale * real
            total[2 * i + 1] += scale * imaginary
    else:
        for i in range(len(vector)):
            total[i] += weight * abs(vector[i]) * vector[i]


@compiled
def adagrad_step(
    table: Array,
    history: Array,
    rows: Array,
    order: Array,
    grads: Array,
    penalties: Array,
    is_complex: bool,
    rate: float,
    total: Array,
) -> None:
    """Move each of `rows` once, by the sum of its `grads`. `order` sorts `rows`; `total` is a scratch row of zeros."""
    penalty = _ZERO
    for position in range(len(order)):
        row, grad = rows[order[position]], grads[order[position]]
        penalty += penalties[order[position]]
        for i in range(len(total)):
            total[i] += grad[i]
        if position + 1 < len(order) and rows[order[position + 1]] == row:
            continue
        vector, squares = table[row], _ZERO
        if penalty:
            _add_penalty(vector, np.float32(3) * penalty, is_complex, total)
        for i in range(len(total)):
            squares += total[i] * total[i]
        history[row] += squares / len(total)
        step, penalty = np.float32(rate / np.sqrt(history[row])), _ZERO
        for i in range(len(total)):
            vector[i] -= step * total[i]
            total[i] = _ZERO
