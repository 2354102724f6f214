"""Users' own vectors into the space, and the space's vectors out."""

import re
from collections import Counter
from pathlib import Path
from typing import IO

import numpy as np

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.progress import report
from foodkg_store.numeric.graph import Graph
from foodkg_store.numeric.joining import is_placed, spread, unit
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vectors.settings import EXPORT_KEYS, VectorSettings
from foodkg_store.vectors.trainers import Advance, Positions
from foodkg_store.vectors.vector_files import read_vectors, write_vectors
from foodkg_store.vectors.word_vectors import WordVectors
from foodkg_store.vocabulary.reading import Vocabulary

_IRI = re.compile(r"<?([a-z][a-z0-9+.-]*://|urn:)", re.IGNORECASE)


def imported(vocabulary: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    """A concept takes the vector of its IRI, or else of its label's words, or else the mean of its neighbours'."""
    keys, given = read_vectors(Path(str(settings.vectors)))
    given = unit(given)
    rows = {iri: row for row, iri in enumerate(vocabulary.iris)}
    concepts = np.array([rows.get(key.removeprefix("<").removesuffix(">"), -1) for key in keys])
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        report(f"{len(repeated):,} key(s) stand more than once, first {repeated[0]!r}. Each keeps its first vector.")
    wordy = [at for at in np.flatnonzero(concepts < 0).tolist() if not _IRI.match(keys[at])]
    if strangers := (concepts < 0).sum() - len(wordy):
        report(f"{strangers:,} IRI(s) of the file name no concept, and are left out.")

    words, vectors = None, np.zeros((graph.node_count, given.shape[1]), np.float32)
    if wordy:
        words = WordVectors.of([keys[at] for at in wordy], given if len(wordy) == len(keys) else given[wordy])
        vectors = words.place_concepts(vocabulary.labels, settings.languages, graph.node_count)
    usable = np.flatnonzero((concepts >= 0) & is_placed(given))
    named, first = np.unique(concepts[usable], return_index=True)
    vectors[named] = given[usable[first]]

    placed = int(is_placed(vectors).sum())
    if not placed:
        raise BadInput(
            f"No key of {settings.vectors}, such as {keys[0]!r}, is a concept's IRI, such as {vocabulary.iris[0]}, "
            f"or a word of a label in '{', '.join(settings.languages)}' (--language)."
        )
    report(
        f"The file places {len(named):,} concepts by their IRI and {placed - len(named):,} by their label. "
        f"{graph.node_count - placed:,} are left, and go by the concepts linked to them, or else by their spelling."
    )
    spread(vectors, graph)
    advance(1)
    return Positions(vectors, words=words)


def export_vectors(context: Context, output: IO[bytes], keys: str) -> None:
    """Every concept's vector, under its IRI, or under its best label with underscores for spaces."""
    if keys not in EXPORT_KEYS:
        raise BadInput(f"The keys are {' or '.join(EXPORT_KEYS)}, not {keys!r}.")
    space = context.model(VECTORS)
    names = list(space.iris)
    if keys == "label":
        labels = space.labels
        positions = np.flatnonzero(labels.within(space.languages))
        rows, best = np.unique(labels.rows[positions], return_index=True)
        taken = set(names)
        for row, position in zip(rows.tolist(), positions[best].tolist(), strict=True):
            # Readers keep one vector for a key, so a second concept with the same label stays under its IRI.
            if (name := "_".join(labels.texts[position].split())) and name not in taken:
                taken.add(name)
                names[row] = name
    write_vectors(output, names, space.vectors)
