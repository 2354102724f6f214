"""The models to judge: the one in use, and others trained beside it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context, Models
from foodkg_store.core.errors import Damaged
from foodkg_store.core.model_files import SavedModel
from foodkg_store.core.progress import report
from foodkg_store.numeric.exact import Matrix
from foodkg_store.vectors.evaluation.ratings import Thing
from foodkg_store.vectors.model import VECTORS, Space
from foodkg_store.vectors.settings import VectorSettings
from foodkg_store.vectors.training import train_vectors
from foodkg_store.vocabulary.display import name_of


class Contender(NamedTuple):
    name: str
    saved: SavedModel
    space: Space

    def place(self, texts: Sequence[Literal]) -> Matrix:
        """Texts that name no concept, by the model's own means: an encoder helps only the model that is made of it."""
        if self.space.texts.words:
            return self.space.texts.words.place([text.value for text in texts])
        vectors = np.zeros((len(texts), self.space.vectors.shape[1]), np.float32)
        if self.space.text_dimensions:
            for row, (vector, _) in enumerate(self.space.texts.place(texts)):
                vectors[row] = 0 if vector is None else vector
        return vectors

    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "dimensions": self.space.vectors.shape[1],
            "uses_encoder": bool(self.space.text_dimensions),
            "trained": self.saved.trained,
            "settings": self.saved.settings,
        }


def current(context: Context, name: str) -> Contender:
    space = context.model(VECTORS)
    assert isinstance(space.saved, SavedModel)
    return Contender(name, space.saved, space)


def trained(context: Context, name: str, settings: VectorSettings, folder: Path, fingerprint: str) -> Contender:
    """Trained into a folder of its own, unless that holds this model of this vocabulary already."""
    models, saved = Models(folder), None
    with suppress(Damaged):
        saved = models.saved(VECTORS)
    if saved is None or settings.vectors or saved.fingerprint != fingerprint or not _is_trained_as(saved, settings):
        report(f"{'Reading' if settings.vectors else 'Training'} {name}.")
        train_vectors(context, settings, models)
        saved = models.saved(VECTORS)
        assert saved is not None
    return Contender(name, saved, Space(saved))


def _is_trained_as(saved: SavedModel, settings: VectorSettings) -> bool:
    automatic = saved.settings.get("automatic", ())
    wanted = json.loads(json.dumps(asdict(settings)))
    return all(not value if key in automatic else saved.settings.get(key) == value for key, value in wanted.items())


class Terms(NamedTuple):
    """What a user's terms name. It is settled once, so that every model is asked about the same concepts."""

    # For each term: the IRI of its concept, or else a text to place it by, or neither.
    concepts: list[str | None]
    texts: list[Literal | None]

    @classmethod
    def of(cls, context: Context, things: Sequence[Thing], contenders: Sequence[Contender]) -> "Terms":
        space = contenders[0].space

        def is_shared(iri: str) -> bool:
            # The model in use may be older than the vocabulary.
            return all(iri in contender.space.rows for contender in contenders)

        own = [thing.value if isinstance(thing, NamedNode) and is_shared(thing.value) else None for thing in things]
        texts = [None if iri else name_of(context, one, space.languages) for iri, one in zip(own, things, strict=True)]
        named = space.named([text or Literal("") for text in texts])
        concepts = [
            iri or next(filter(is_shared, (space.iris[row] for row in rows if text)), None)
            for iri, text, rows in zip(own, texts, named, strict=True)
        ]
        return cls(concepts, [None if concept else text for concept, text in zip(concepts, texts, strict=True)])

    def vectors(self, contender: Contender) -> Matrix:
        """Zeros for what the model cannot place."""
        space = contender.space
        vectors = np.zeros((len(self.concepts), space.vectors.shape[1]), np.float32)
        concepts = {at: space.rows[iri] for at, iri in enumerate(self.concepts) if iri}
        vectors[list(concepts)] = space.vectors[list(concepts.values())]
        if texts := {at: text for at, text in enumerate(self.texts) if text}:
            vectors[list(texts)] = contender.place(list(texts.values()))
        return vectors
