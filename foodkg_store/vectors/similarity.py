"""The cosine of two things, for a batch and for one call at a time. Both give the very same number."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.function import Shortcut
from foodkg_store.core.terms import Term
from foodkg_store.numeric.exact import paired_products
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vectors.texts import Vector
from foodkg_store.vectors.things import place
from foodkg_store.vocabulary.current import current_labels

# The product of a unit vector with itself is above this, however float32 rounds it.
SAME = 1 - 2e-6
MAX_KEPT = 200_000


def as_cosine(product: float) -> float:
    return 1.0 if product >= SAME else max(product, -1.0)


def similarities(context: Context, firsts: Sequence[Term], seconds: Sequence[Term]) -> list[float | None]:
    vectors = [placed.vector for placed in place(context, [*firsts, *seconds])]
    return [
        None if one is None or other is None else as_cosine(float(one.dot(other)))
        for one, other in zip(vectors[: len(firsts)], vectors[len(firsts) :], strict=True)
    ]


def concept_similarities(context: Context, firsts: Iterable[str], seconds: Iterable[str]) -> list[float | None]:
    """None unless both are the IRIs of trained concepts."""
    space = context.model(VECTORS)
    ones, others = (np.fromiter(map(space.rows.get, iris, repeat(-1)), np.intp) for iris in (firsts, seconds))
    known = np.flatnonzero((ones >= 0) & (others >= 0))
    products = paired_products(space.vectors, ones[known], space.vectors, others[known]).astype(float)
    cosines = np.full(len(ones), None)
    cosines[known] = np.where(products < SAME, np.maximum(products, -1), 1)
    return list(cosines)


def similarity_shortcut(context: Context) -> Shortcut:
    """Answers for concepts, their labels, and the texts that were placed before."""
    space = context.model(VECTORS)
    rows, vectors = space.rows, space.vectors
    kept: dict[Term, Vector] = {}
    recall = kept.get

    def look_up(thing: Term) -> Vector | None:
        if type(thing) is NamedNode:
            row = rows.get(thing.value)
            vector = None if row is None else vectors[row]
        elif type(thing) is Literal and not current_labels(context).changed([thing]):
            vector = space.texts.at_once(thing).vector
        else:
            vector = None
        # Only views of the mapped file are kept, which cost next to no memory.
        if vector is not None and vector.base is not None and len(kept) < MAX_KEPT:
            kept[thing] = vector
        return vector

    def similarity(first: Term, second: Term) -> Literal | None:
        if (one := recall(first)) is None and (one := look_up(first)) is None:
            return None
        if (other := recall(second)) is None and (other := look_up(second)) is None:
            return None
        return Literal(as_cosine(float(one.dot(other))))

    return similarity
