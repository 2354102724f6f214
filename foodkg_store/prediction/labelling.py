"""Gives the things of a graph, and any text, the label vectors that the learners read.

They come from labels alone. The vector space's own vectors would not do: they have seen the held-out facts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.errors import NotTrained
from foodkg_store.core.progress import report
from foodkg_store.numeric.encoder import Encoder
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import PRIOR_ROWS, is_placed, pooled, unit
from foodkg_store.numeric.paths.graph import numbers
from foodkg_store.numeric.pca import principal_components
from foodkg_store.numeric.trigrams import spelled_vectors
from foodkg_store.prediction.learners.names import Lexicon, Names, outlines_of
from foodkg_store.vectors.meanings import SYNONYM_WEIGHT, encode_labels
from foodkg_store.vectors.model import VECTORS, Space
from foodkg_store.vectors.texts import MAX_CHARACTERS
from foodkg_store.vocabulary.display import name_text
from foodkg_store.vocabulary.labels import Kind
from foodkg_store.vocabulary.spelling import plain, stemmed

MEANING_DIMENSIONS = 192
SPELLING_DIMENSIONS = 128
PROJECTION_SAMPLE = 100_000
PROBE = "wheat"
# A network in 8 bits and the same in 32 agree better than this.
SAME_ENCODER = 0.98


class LabelProjection(NamedTuple):
    """Shortens the encoder's vectors. All is empty without an encoder, and spelling then stands for meaning."""

    centre: Matrix
    directions: Matrix
    # The encoder's vector for one text, by which another encoder is told from it.
    probe: Matrix

    def names(self, texts: Sequence[str], encoded: Matrix | None) -> Names:
        stems = stemmed(texts)
        spellings = spelled_vectors(stems, SPELLING_DIMENSIONS)
        if encoded is None:
            return Names(spelled_vectors(stems, MEANING_DIMENSIONS), spellings, outlines_of(stems))
        meanings = unit(encoded @ self.directions - self.centre @ self.directions) * is_placed(encoded)[:, None]
        return Names(meanings, spellings, outlines_of(stems))

    def read(self, context: Context, texts: Sequence[str], command: str) -> Names:
        texts = [plain(text[:MAX_CHARACTERS]) for text in texts]
        if not self.probe.size:
            return self.names(texts, None)
        encoder = context.model(VECTORS).encoder
        probe = context.cached("encoder probe", lambda: encoder.encode([PROBE])[0] if encoder else None)
        if not encoder or probe is None or probe.shape != self.probe.shape or probe @ self.probe < SAME_ENCODER:
            raise NotTrained(f"The vectors were trained again with another encoder. Run `{command}` again too.")
        is_wordy = np.array([any(map(str.isalnum, text)) for text in texts])
        return self.names(texts, encoder.encode(texts) * is_wordy[:, None])


def read_lexicon(context: Context, iris: Sequence[str]) -> tuple[Lexicon, LabelProjection]:
    space = context.models.get(VECTORS)
    if space is None:
        report("There is no vectors model, so labels count by their spelling alone. `foodkg train` adds their meaning.")
    labels = [
        (row, text[:MAX_CHARACTERS], weight)
        for row, (name, known) in enumerate(zip(iris, _concept_labels(space, iris), strict=True))
        for text, weight in known or [(name_text(context, NamedNode(name)), 1)]
        if text
    ]
    owners, texts = numbers([label[0] for label in labels]), [label[1] for label in labels]
    # Filled from the end, so that each resource keeps its best label.
    first_labels = dict(zip(owners[::-1].tolist(), texts[::-1], strict=True))
    nothing = np.empty(0, np.float32)
    projection, encoded = LabelProjection(nothing, nothing, nothing), None
    if space and space.encoder:
        weights = np.array([label[2] for label in labels])
        encoded = pooled(encode_labels(texts, space.encoder, space)[0], owners, weights, len(iris))
        projection = fit_projection(encoded, space.encoder)
    names = projection.names([first_labels.get(row, "") for row in range(len(iris))], encoded)
    return Lexicon(names, stemmed(texts), owners), projection


def fit_projection(encoded: Matrix, encoder: Encoder) -> LabelProjection:
    """Keeps the main directions, and evens out their strengths halfway, since the broadest tell little apart."""
    placed = encoded[np.flatnonzero(is_placed(encoded))[:: 1 + len(encoded) // PROJECTION_SAMPLE]]
    centre = placed.sum(axis=0) / np.float32(len(placed) + PRIOR_ROWS)
    axes, strengths = principal_components(placed - centre, MEANING_DIMENSIONS)
    kept = (axes * (strengths + PRIOR_ROWS / len(centre)) ** -0.25).astype(np.float32)
    return LabelProjection(centre, kept, encoder.encode([PROBE])[0])


def _concept_labels(space: Space | None, iris: Sequence[str]) -> list[list[tuple[str, float]]]:
    """The labels that the vector space holds for each resource, best first, with their weights."""
    if space is None:
        return [[] for _ in iris]
    labels = space.labels
    by_row: list[list[tuple[str, float]]] = [[] for _ in space.iris]
    for at in np.flatnonzero(labels.within(space.languages)).tolist():
        by_row[labels.rows[at]].append((labels.texts[at], 1 if labels.kinds[at] <= Kind.LABEL else SYNONYM_WEIGHT))
    return [by_row[space.rows[name]] if name in space.rows else [] for name in iris]
