"""The linker of a vector model: `train` stores its slow parts there, and workers map them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.model_files import ModelWriter
from foodkg_store.core.progress import stage
from foodkg_store.linking.index import Encoded, FoodProbe, Meanings, TargetIndex, WordIndex, edibility
from foodkg_store.linking.learning import calibrated, vocabulary_bias
from foodkg_store.linking.linker import Linker
from foodkg_store.linking.names.reading import DICTIONARY, dictionary_of, plain_reader
from foodkg_store.linking.stored import load_fields, save_fields
from foodkg_store.linking.words import Words
from foodkg_store.vectors.model import Space
from foodkg_store.vectors.settings import VectorSettings

# Training imports the model hub's client, which would delay each worker's first link.
with deferred_imports():
    from foodkg_store.vectors.training import train_vectors

INDEX, PROBE = "link_labels", "link_probe"


@dataclass(frozen=True, eq=False)
class _Stored:
    lexical: WordIndex
    edibility: NDArray[np.float32]
    # From `vocabulary_bias`.
    bias: float


def train_with_linker(context: Context, settings: VectorSettings) -> dict[str, Any]:
    return train_vectors(context, settings, complete=_save)


def _save(space: Space, writer: ModelWriter) -> None:
    with stage("Indexing the labels"):
        linker = uncalibrated_linker(space)
        index = linker.index
        save_fields(writer, INDEX, _Stored(index.lexical, index.edibility, vocabulary_bias(linker)))
        save_fields(writer, DICTIONARY, space.derived(dictionary_of))
        if index.meanings:
            save_fields(writer, PROBE, index.meanings.probe)


def trained_linker(space: Space) -> Linker:
    stored = load_fields(space.saved, INDEX, _Stored)
    linker = uncalibrated_linker(space, stored)
    return calibrated(linker, stored.bias if stored else vocabulary_bias(linker))


def uncalibrated_linker(space: Space, stored: _Stored | None = None) -> Linker:
    """A model of 0.2.0 has nothing stored, so each process works it out."""
    labels, count, meanings = space.labels, len(space.iris), None
    if space.encoder:
        probe = load_fields(space.saved, PROBE, FoodProbe) or FoodProbe.fit(space.encoder)
        part = Encoded(space.encoded, space.label_vectors, space.label_neighbours)
        meanings = Meanings(space.encoder, space.understands, probe, (part,) if len(space.encoded) else ())
    index = TargetIndex(
        space.iris,
        labels,
        space.hierarchy,
        space.languages,
        stored.lexical if stored else WordIndex.of(Words.of(labels.texts), labels.rows, count),
        meanings,
        stored.edibility if stored else edibility(labels, count, space.hierarchy, meanings),
        space.vectors,
        np.ones(len(labels.texts), bool),
    )
    return Linker(index, plain_reader(space))
