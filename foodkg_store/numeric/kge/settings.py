"""The models' names and the training settings. Importing this loads no numeric library."""

import math
from dataclasses import dataclass

from foodkg_store.core.errors import BadInput

# Each name has its model in registry.py.
MODELS = {
    "affine": "Affine: a turn, a scaling and a shift; made for large sparse graphs with labels",
    "complex": "ComplEx: a product of complex vectors",
    "distmult": "DistMult: a product of real vectors",
    "hole": "HolE: the circular correlation of two entities",
    "ntn": "Neural Tensor Network: a few bilinear forms under a neural layer",
    "rescal": "RESCAL: a matrix for each relation",
    "rotate": "RotatE: a rotation in the complex plane",
    "se": "Structured Embedding: the distance between two projections",
    "simple": "SimplE: a head and a tail vector for each entity",
    "toruse": "TorusE: a translation on a torus",
    "transe": "TransE: a translation",
}
DEFAULT_MODEL = "affine"
# Triples for each entity. Products need about this many to beat distances.
DENSE = 8


def suited_model(entity_count: int, triple_count: int) -> str:
    return "complex" if triple_count >= DENSE * entity_count else DEFAULT_MODEL


@dataclass(frozen=True)
class KgeSettings:
    """What is left as None is chosen for the model and the graph's size."""

    model: str = DEFAULT_MODEL
    # As the papers count them: a complex number is one dimension.
    dimensions: int | None = None
    # The most passes over the triples; validation or a time budget may stop sooner.
    epochs: int | None = None
    batch_size: int | None = None
    # Drawn once for a whole batch. As many as there are entities means all of them.
    negatives: int | None = None
    learning_rate: float | None = None
    # The weight of the N3 penalty.
    regularisation: float | None = None
    # The share of a query entity's numbers that each step leaves out.
    dropout: float | None = None
    seed: int = 0
    # None means every core. Only with one thread does a seed always give the same vectors.
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise BadInput(f"There is no link model '{self.model}'. Choose from: {', '.join(MODELS)}.")
        counts = dict.fromkeys(("dimensions", "epochs", "batch_size", "negatives", "threads"), 1)
        for name, least in (counts | {"seed": 0, "regularisation": 0}).items():
            if (value := getattr(self, name)) is not None and not least <= value < math.inf:
                raise BadInput(f"The {name.replace('_', ' ')} must be {least} or more, not {value}.")
        if self.learning_rate is not None and not 0 < self.learning_rate <= 10:
            raise BadInput(f"The learning rate must be above 0 and at most 10, not {self.learning_rate}.")
        if self.dropout is not None and not 0 <= self.dropout < 1:
            raise BadInput(f"The dropout must be 0 or more and below 1, not {self.dropout}.")
