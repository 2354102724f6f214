"""What a model declares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foodkg_store.numeric.autodiff import Array, Value
from foodkg_store.numeric.kge.tails import Tails


@dataclass(frozen=True)
class Model:
    # Of heads and relations, a row for each query, and the candidate tails. Higher is more plausible.
    score: Callable[[Value, Value, Tails], Value]
    # For a number of dimensions, the row that every relation starts near.
    first_relation: Callable[[int], Array]
    # The numbers that an entity has for each dimension.
    parts: int = 1
    is_complex: bool = False
    # A relation that holds matrices is given as one row, with the queries that share it.
    has_matrices: bool = False
    # The standard deviations of the first vectors.
    entity_spread: float = 0.1
    relation_spread: float = 0.5
    # The length that label vectors are given.
    label_length: float = 2.0
    # The defaults of the settings with these names.
    dimensions: int = 128
    negatives: int = 256
    learning_rate: float = 0.3
    regularisation: float = 0.01
    dropout: float = 0.3


def identity(dimensions: int) -> Array:
    """The identity matrix as one row."""
    return np.eye(dimensions).ravel()
