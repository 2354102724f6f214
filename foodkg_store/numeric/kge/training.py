"""The training loop: epochs, threads and early stopping."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.numeric.autodiff import Array
from foodkg_store.numeric.exact import Matrix, Rows
from foodkg_store.numeric.kge.embedding import Embedding, batches
from foodkg_store.numeric.kge.evaluation import evaluate
from foodkg_store.numeric.kge.plan import Plan, plan_for
from foodkg_store.numeric.kge.registry import model_named
from foodkg_store.numeric.kge.schedule import Clock
from foodkg_store.numeric.kge.settings import KgeSettings
from foodkg_store.numeric.kge.start import first_vectors
from foodkg_store.numeric.threads import one_blas_thread, run_jobs

with deferred_imports():
    from foodkg_store.numeric.kge.learner import Learner

BATCHES_PER_JOB = 8
VALIDATION_SAMPLE = 2000
# A check waits until training has scored this many times the pairs that the check will score.
WORK_PER_CHECK = 3
MOST_CHECKS = 10
# Checks in a row without a new best.
PATIENCE = 3


class Trained(NamedTuple):
    embedding: Embedding
    plan: Plan
    # The passes behind the vectors that were kept; a time budget may end one part way.
    epochs: float
    # What early stopping went by, from a sample of the validation triples. None without any.
    validation_mrr: float | None


def train(
    triples: Array,
    entity_count: int,
    relation_count: int,
    settings: KgeSettings,
    validation: Array | None = None,
    start: Matrix | None = None,
    seconds: float | None = None,
    advance: Callable[[float], None] = lambda _: None,
) -> Trained:
    """Learn from rows of (head, relation, tail), and keep the vectors that rank `validation` best.

    `start` has a label vector of any width for each entity, or zeros. No step begins after `seconds`.
    `advance` is given each further share of the work; the shares add up to 1.
    """
    clock = Clock(seconds, advance)
    triples = _checked(triples, entity_count, relation_count)
    validation = triples[:0] if validation is None else _checked(validation, entity_count, relation_count)
    if not len(triples):
        raise BadInput("There are no triples to train on.")
    if start is not None and (start.ndim != 2 or len(start) != entity_count or not np.isfinite(start).all()):
        raise BadInput(f"The starting vectors must be {entity_count} rows of finite numbers, one for each entity.")
    labels = start if start is not None and start.any() else None
    model = model_named(settings.model)
    plan = plan_for(settings, entity_count, relation_count, len(triples), labels is not None)
    random = np.random.default_rng(plan.seed)
    queries = np.concatenate([triples, triples[:, ::-1] + [0, relation_count, 0]])
    stopping, seen = _EarlyStopping(triples, validation, entity_count, plan), 0

    def work(job: tuple[int, np.random.Generator]) -> int:
        (first, own_random), done = job, 0
        for rows in cut[first : first + BATCHES_PER_JOB]:
            if clock.is_up():
                break
            pace = clock.pace((epoch + first / len(cut)) / plan.epochs)
            learner.learn(queries[rows], plan.learning_rate * pace, own_random)
            done += len(rows)
        return done

    def count(done: int) -> None:
        nonlocal seen
        seen += done
        clock.report(seen / len(queries) / plan.epochs)

    # Each thread takes whole batches, which scales better than sharing one small matrix product.
    with one_blas_thread():
        vectors = first_vectors(model, plan.dimensions, entity_count, relation_count, labels, random)
        current = Embedding(plan.model, *vectors, compiled=True)
        learner, keys = Learner(current, plan, queries[:, 2]), queries[:, 1] if model.has_matrices else None
        for epoch in range(plan.epochs):
            cut = batches(random.permutation(len(queries)), plan.batch_size, keys)
            cut, firsts = [cut[at] for at in random.permutation(len(cut))], range(0, len(cut), BATCHES_PER_JOB)
            run_jobs(work, zip(firsts, random.spawn(len(firsts)), strict=True), plan.threads, count)
            is_last = epoch + 1 == plan.epochs or clock.is_up()
            if is_last or (epoch + 1) % stopping.epochs_per_check == 0:
                stopping.check(current, seen / len(queries))
            if is_last or stopping.misses == PATIENCE:
                break
    clock.report(1)
    return stopping.best or Trained(replace(current, compiled=False), plan, seen / len(queries), None)


class _EarlyStopping:
    """Keeps a copy of the vectors that rank the validation triples best."""

    def __init__(self, triples: Rows, validation: Rows, entity_count: int, plan: Plan) -> None:
        self._plan, self.misses = plan, 0
        self.best: Trained | None = None
        self._sample = np.random.default_rng(plan.seed).permutation(validation)[:VALIDATION_SAMPLE]
        # A query's own entity is often its nearest, and nobody would offer it as the answer.
        loops = self._sample[:, [0, 1, 0]], self._sample[:, [2, 1, 2]]
        self._known = np.concatenate([triples, validation, *loops])
        cost = WORK_PER_CHECK * len(self._sample) * entity_count / (len(triples) * plan.negatives)
        self.epochs_per_check = math.ceil(max(cost, plan.epochs / MOST_CHECKS))

    def check(self, current: Embedding, epochs: float) -> None:
        if not len(self._sample):
            return
        mrr = evaluate(current.tails, current.heads, self._sample, self._known, len(current.entities)).mrr
        self.misses += 1
        if self.best is None or mrr >= (self.best.validation_mrr or 0):
            kept = Embedding(current.model, current.entities.copy(), current.relations.copy())
            self.best, self.misses = Trained(kept, self._plan, epochs, mrr), 0


def _checked(triples: Array, entity_count: int, relation_count: int) -> Rows:
    """The kernels check no bounds."""
    triples = np.asarray(triples)
    if triples.size and (triples.ndim != 2 or triples.shape[1] != 3 or triples.dtype.kind not in "iu"):
        raise BadInput(
            f"Triples must be rows of three whole numbers, not {triples.dtype} in the shape {triples.shape}."
        )
    triples = triples.astype(np.intp).reshape(-1, 3)
    if (outside := ((triples < 0) | (triples >= [entity_count, relation_count, entity_count])).any(axis=1)).any():
        first = triples[outside][0].tolist()
        raise BadInput(f"The triple {first} is outside the {entity_count} entities and {relation_count} relations.")
    return triples
