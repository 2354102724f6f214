"""Settings with every gap filled in, for one model and one graph."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from foodkg_store.core.errors import TooLarge
from foodkg_store.numeric.kge.registry import model_named
from foodkg_store.numeric.kge.settings import KgeSettings

EPOCHS = 30
# Longer or faster training forgets what the labels said.
EPOCHS_FROM_LABELS = 8
RATE_SHARE_FROM_LABELS = 0.4
# A small graph takes more epochs, until it has had about so many queries.
LEAST_QUERIES = 500_000
MOST_EPOCHS = 100
# Past so many entities, negatives grow with the graph, up to this many times the model's number.
SMALL_GRAPH = 4096
MOST_GROWTH = 8
# 8 GB, and as much again for the copy that early stopping keeps.
MOST_NUMBERS = 2**31


@dataclass(frozen=True)
class Plan:
    model: str
    dimensions: int
    epochs: int
    batch_size: int
    negatives: int
    learning_rate: float
    regularisation: float
    dropout: float
    seed: int
    threads: int | None = None


def plan_for(
    settings: KgeSettings, entity_count: int, relation_count: int, triple_count: int, has_labels: bool
) -> Plan:
    model = model_named(settings.model)
    growth = min(MOST_GROWTH, math.ceil(entity_count / SMALL_GRAPH))
    epochs = max(EPOCHS_FROM_LABELS if has_labels else EPOCHS, LEAST_QUERIES // (2 * triple_count))
    defaults: dict[str, Any] = {
        "dimensions": model.dimensions,
        "epochs": min(MOST_EPOCHS, epochs),
        # Small batches learn most from an epoch, but each pays for moving all its negatives.
        "batch_size": min(128 * growth, max(16, triple_count // 16)),
        "negatives": model.negatives * growth,
        "learning_rate": model.learning_rate * (RATE_SHARE_FROM_LABELS if has_labels else 1),
        "regularisation": model.regularisation,
        "dropout": model.dropout,
    }
    chosen = defaults | {name: value for name, value in asdict(settings).items() if value is not None}
    chosen["negatives"] = min(chosen["negatives"], entity_count)
    plan = Plan(**chosen)
    # From the widths of small rows, since a row of a refused size may itself not fit in memory.
    relation_width = len(model.first_relation(16)) * (plan.dimensions / 16) ** (2 if model.has_matrices else 1)
    numbers = entity_count * plan.dimensions * model.parts + 2 * relation_count * relation_width
    if numbers > MOST_NUMBERS:
        raise TooLarge(
            f"With {plan.dimensions} dimensions, {plan.model} needs about {numbers / 2**28:,.0f} GB for this graph, "
            f"and the limit is {MOST_NUMBERS // 2**28} GB. Use fewer dimensions."
        )
    return plan
