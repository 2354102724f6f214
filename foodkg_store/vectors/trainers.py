"""The models that give each concept a position. `settings.MODELS` names them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.gemsec import GemsecSettings, train_gemsec
from foodkg_store.numeric.graph import Graph
from foodkg_store.vectors.settings import VectorSettings
from foodkg_store.vectors.word_vectors import WordVectors
from foodkg_store.vocabulary.reading import Vocabulary

with deferred_imports():
    from foodkg_store.numeric.kge.settings import KgeSettings
    from foodkg_store.numeric.kge.training import train

# The link predictor draws more on a large graph, which makes training several times as long.
HOLE_NEGATIVES = 256


class Positions(NamedTuple):
    # A row for each concept, all zeros for one that the model cannot place.
    vectors: Matrix
    # Left to k-means by a model that makes none.
    clusters: NDArray[np.int32] | None = None
    words: WordVectors | None = None


Advance: TypeAlias = Callable[[float], None]
# Advances by shares that add up to 1.
Trainer: TypeAlias = Callable[[Vocabulary, Graph, VectorSettings, Advance], Positions]


def gemsec(_: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    return _walked(graph, _gemsec_settings(settings), advance)


def deepwalk(_: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    return _walked(graph, replace(_gemsec_settings(settings), gamma=0), advance)


def hole(vocabulary: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    vectors = np.zeros((graph.node_count, settings.width), np.float32)
    if len(triples := walked_links(vocabulary, graph)):
        chosen = KgeSettings(
            "hole",
            settings.width,
            settings.epochs,
            negatives=HOLE_NEGATIVES,
            seed=settings.seed,
            threads=settings.threads,
        )
        trained = train(triples, graph.node_count, len(vocabulary.links.predicate_iris), chosen, advance=advance)
        vectors[graph.degrees > 0] = trained.embedding.entities[graph.degrees > 0]
    return Positions(vectors)


def walked_links(vocabulary: Vocabulary, graph: Graph) -> NDArray[np.int32]:
    """Rows of (subject, predicate, object) along the graph's edges, so that every model learns from the same links."""
    links, count = vocabulary.links, np.int64(graph.node_count)
    is_walked = np.isin(links.subjects * count + links.objects, graph.sources * count + graph.neighbours)
    return np.column_stack([links.subjects, links.predicates, links.objects])[is_walked]


def _walked(graph: Graph, settings: GemsecSettings, advance: Advance) -> Positions:
    embedding = train_gemsec(graph, settings, advance)
    embedding.vectors[graph.degrees == 0] = 0
    return Positions(embedding.vectors, embedding.clusters)


def _gemsec_settings(settings: VectorSettings) -> GemsecSettings:
    return GemsecSettings(
        dimensions=settings.width,
        clusters=settings.clusters,
        walks=settings.walks,
        walk_length=settings.walk_length or settings.chosen.walk_length,
        window=settings.window,
        seed=settings.seed,
        threads=settings.threads,
    )
