"""The default method. A class's names give a first guess, which its examples then correct."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal

from foodkg_store.classification.examples import examples_under, nearest_above
from foodkg_store.classification.instances import Instance, concept_instance, instances_of, views_of
from foodkg_store.classification.schemes import Class, kept_examples, unknown_scheme
from foodkg_store.core.cache import Cache
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import Term
from foodkg_store.numeric import ridge
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.softmax import softmax
from foodkg_store.numeric.threads import one_blas_thread
from foodkg_store.vectors.model import VECTORS, Space

# The time to fit grows as the cube of these and the examples.
MAX_CLASSES = 2000
MAX_FOUND = 1000
FOUND_PER_CLASS = 30
REMEMBERED_SCHEMES = 8
DIGITS = 6

# How far each kind of item is trusted: the less noise, the more.
EXAMPLE_NOISE, NAME_NOISE, FOUND_NOISE = 0.1, 0.4, 10.0
# In the first guess, all that is found for a class counts as so many examples.
FOUND_WEIGHT = 2.0
# The weight of the first guess, and the share in it of each view.
GUESS = 2.0
GUESS_SHARES = (0.2, 0.3, 0.15, 0.35)
SHARPNESS = 9.5
# The log-odds for a class that the vocabulary itself puts a concept under.
UNDER = 6.0

_BETWEEN_NAMES = re.compile(r"[,;/&()]|\s(?:and|or)\s", re.IGNORECASE)


class ClassData(NamedTuple):
    """All that a class is learned from."""

    names: tuple[Instance, ...]
    examples: tuple[Instance, ...]
    # The concepts that its names are.
    roots: tuple[int, ...]


class Fitted(NamedTuple):
    items: ridge.Views
    weights: ridge.Table
    # For each class, its direction in the space and then in the encoder's; zeros where it is unknown.
    centres: ridge.Table
    is_known: NDArray[np.bool_]


def fit_learned(context: Context, classes: Sequence[Class]) -> Callable[[Sequence[Term]], ridge.Table]:
    scores = fit_instances(context, classes)
    return lambda things: scores(instances_of(context, things))


def fit_instances(context: Context, classes: Sequence[Class]) -> Callable[[Sequence[Instance]], ridge.Table]:
    if len(classes) > MAX_CLASSES:
        raise BadInput(
            f"A scheme of {len(classes):,} classes is too large to learn; the limit is {MAX_CLASSES:,}. Use "
            "foodkg:link with it as the scope, or say of the scheme: foodkg:classifyBy foodkg:MeanSimilarity."
        )
    space = context.model(VECTORS)
    # Rounding can decide which examples are found, and it differs with the number of threads.
    with one_blas_thread():
        training = _training_data(context, classes)
        fitted = _remembered(context, training)
    if not fitted.is_known.any():
        raise unknown_scheme(classes)
    # What users say of a class overrules where the vocabulary puts things.
    tops = [
        () if class_.examples and not class_.found else own.roots for class_, own in zip(classes, training, strict=True)
    ]

    def scores(instances: Sequence[Instance]) -> ridge.Table:
        views = views_of(context, instances)
        logits = SHARPNESS * (_guess(views, fitted.centres) + ridge.kernel(views, fitted.items) @ fitted.weights)
        for position, columns in enumerate(nearest_above(space, [instance.row for instance in instances], tops)):
            logits[position, columns] += UNDER
        table = np.full(logits.shape, np.nan)
        table[:, fitted.is_known] = softmax(logits[:, fitted.is_known]).round(DIGITS)
        shares_words = (views.words @ fitted.items.words.T).sum(axis=1) > 0
        table[~(np.hstack(views.vectors).any(axis=1) | shares_words)] = np.nan
        return table

    return scores


def _training_data(context: Context, classes: Sequence[Class]) -> tuple[ClassData, ...]:
    names = [_names(class_) for class_ in classes]
    examples = kept_examples(classes)
    terms = [term for own in names + examples for term in own]
    instances = dict(zip(terms, instances_of(context, terms), strict=True))
    training = []
    for own_names, own_examples in zip(names, examples, strict=True):
        named = tuple(dict.fromkeys(instances[name] for name in own_names))
        roots = tuple(sorted({instance.row for instance in named if instance.row is not None}))
        training.append(ClassData(named, tuple(dict.fromkeys(instances[example] for example in own_examples)), roots))
    return tuple(training)


def _names(class_: Class) -> list[Term]:
    """A class named "Soups and sauces" is also named by each of the two."""
    labels = [name for name in class_.names if isinstance(name, Literal)]
    parts = [(part.strip(), label.language) for label in labels for part in _BETWEEN_NAMES.split(label.value)]
    return list(dict.fromkeys([*class_.names, *(Literal(part, language=tag) for part, tag in parts if part)]))


def _fitted_schemes(_: Space) -> Cache[tuple[ClassData, ...], Fitted]:
    return Cache(REMEMBERED_SCHEMES)


def _remembered(context: Context, training: tuple[ClassData, ...]) -> Fitted:
    """By content, so that a write which leaves a scheme as it was costs no new fit."""
    # A resource with no name is placed by its links, which may have changed.
    if not all(instance.words for own in training for instance in own.names + own.examples):
        return _fit(context, training)
    return context.model(VECTORS).derived(_fitted_schemes).get_or_build(training, lambda: _fit(context, training))


def _fit(context: Context, training: Sequence[ClassData]) -> Fitted:
    space = context.model(VECTORS)
    items: list[tuple[Instance, int, float]] = []
    for column, own in enumerate(training):
        count = min(FOUND_PER_CLASS, MAX_FOUND // len(training)) - len(own.examples)
        found = examples_under(space, own.roots, count) if count > 0 else []
        items += [(name, column, NAME_NOISE) for name in own.names]
        items += [(example, column, EXAMPLE_NOISE) for example in own.examples]
        items += [(concept_instance(space, row), column, FOUND_NOISE) for row in found]
    views = views_of(context, [instance for instance, _, _ in items])
    targets = np.eye(len(training))[[column for _, column, _ in items]]
    noise = np.array([noise for _, _, noise in items])
    centres = _centres(views, targets, noise == FOUND_NOISE)
    has_words = np.array([any(example.words for example in own.examples) for own in training])
    weights = ridge.fit(views, targets - 1 / len(training) - _guess(views, centres), noise)
    return Fitted(views, weights, centres, has_words | centres.any(axis=1))


def _centres(views: ridge.Views, members: ridge.Table, is_found: NDArray[np.bool_]) -> ridge.Table:
    """What the vocabulary adds to a class has a fixed weight, or a broad class would draw everything to it."""
    found = members * is_found[:, None]
    weights = members - found + FOUND_WEIGHT * found / np.maximum(found.sum(axis=0), 1)
    *placed, meant = views.vectors
    return np.hstack([unit(weights.T @ vectors) for vectors in (np.sum(placed, axis=0), meant)], dtype=np.float64)


def _guess(views: ridge.Views, centres: ridge.Table) -> ridge.Table:
    *placed, meant = (share * vectors for share, vectors in zip(GUESS_SHARES, views.vectors, strict=True))
    alike = ridge.cosines(np.hstack([np.sum(placed, axis=0), meant]), centres)
    return np.asarray(GUESS * (alike - alike.mean(axis=1, keepdims=True)))
