"""`train recommendations`."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.model_files import saving
from foodkg_store.extras.recommendations.blending import tf_idf, train
from foodkg_store.extras.recommendations.catalogue import Catalogue, read_catalogue
from foodkg_store.extras.recommendations.model import RECOMMENDATIONS
from foodkg_store.extras.recommendations.ranking import shortlists
from foodkg_store.extras.recommendations.settings import Plan, RecommendationSettings
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.pca import principal_components
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vectors.things import vectors_of
from foodkg_store.vocabulary.statements import statements_of

MEANING_DIMENSIONS = 64
THINGS_PER_BLOCK = 4096
LEAST_HELD_OUT = 20


def train_recommendations(context: Context, settings: RecommendationSettings) -> dict[str, Any]:
    with progress.stage("Reading the graph"):
        statements = statements_of(context)
        catalogue = read_catalogue(statements, settings.predicate, settings.graph)
    space = context.models.get(VECTORS) if settings.graph else None
    meanings, axes = np.zeros((len(catalogue.things), 0), np.float32), np.zeros((0, 0), np.float32)
    if space:
        meanings, axes = _meanings(context, catalogue)
    attributes, rarity = tf_idf(catalogue.has)
    plan = Plan(settings.dimensions, settings.epochs, seed=settings.seed, threads=settings.threads)
    # The full decay would shrink the vectors of a small graph to nothing.
    plan = replace(plan, decay=min(plan.decay, catalogue.interactions.nnz**0.5))
    with progress.stage("Learning from the interactions", 1) as advance:
        trained = train(settings.model, catalogue, meanings, plan, advance)
    if trained.held_out < LEAST_HELD_OUT:
        progress.report(
            f"Too few users have several items ({trained.held_out}) to fit and measure the model well: "
            "its weights stay near their defaults, and its scores are rough."
        )
    signals, weights = trained.signals, np.array(list(trained.weights.values()))
    with progress.stage("Listing each user's best items"):
        best_items, best_scores = shortlists(signals, weights)
    with saving(context.models.versions(RECOMMENDATIONS), asdict(settings), statements.fingerprint()) as writer:
        layout = {"item_count": catalogue.item_count, "plan": asdict(plan), "space": space and space.version}
        writer.json("catalogue", layout | {"things": catalogue.things, "users": catalogue.users})
        writer.json("attributes", catalogue.attributes)
        for name, matrix in (("interactions", catalogue.interactions), ("attributes", attributes)):
            for part in ("data", "indices", "indptr"):
                writer.array(f"{name}_{part}", getattr(matrix, part))
        arrays = {"factors": signals.factors, "meanings": meanings, "axes": axes}
        for name, values in (arrays | {"rarity": rarity, "weights": weights}).items():
            writer.array(name, values)
        writer.arrays("learned", signals.learned)
        writer.arrays("shortlists", {"items": best_items, "scores": best_scores})
        writer.report = {
            "users": len(catalogue.users),
            "items": catalogue.item_count,
            "items_without_interactions": int((signals.counts[: catalogue.item_count] == 0).sum()),
            "interactions": catalogue.interactions.nnz,
            "attributes": len(catalogue.attributes),
            "held_out": trained.held_out,
            **({"recall_at_10": round(trained.recall, 3)} if trained.held_out >= LEAST_HELD_OUT else {}),
            "weights": {name: round(weight, 2) for name, weight in trained.weights.items()},
        }
    return writer.report


def _meanings(context: Context, catalogue: Catalogue) -> tuple[Matrix, Matrix]:
    """The vectors of the items and the concepts, on the axes along which the items vary most; and those axes."""
    space, things = context.model(VECTORS), catalogue.things

    def placed(rows: list[int]) -> tuple[Matrix, np.ndarray]:
        vectors, known = vectors_of(context, [NamedNode(things[row][1:-1]) for row in rows])
        return vectors, np.array(rows)[known]

    sample, _ = placed(list(range(0, catalogue.item_count, catalogue.item_count // THINGS_PER_BLOCK + 1)))
    axes = principal_components(sample, min(MEANING_DIMENSIONS, len(sample))).axes
    wanted = [row for row, cell in enumerate(things) if row < catalogue.item_count or cell[1:-1] in space.rows]
    meanings = np.zeros((len(things), axes.shape[1]), np.float32)
    with progress.stage("Placing the items", len(wanted)) as advance:
        for first in range(0, len(wanted), THINGS_PER_BLOCK):
            vectors, rows = placed(block := wanted[first : first + THINGS_PER_BLOCK])
            meanings[rows] = unit(vectors @ axes)
            advance(len(block))
    return meanings, axes
