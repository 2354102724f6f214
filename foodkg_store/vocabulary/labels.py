"""The labels of a vocabulary's concepts, in every language, and the look-up from a text to the concepts it names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from foodkg_store.vocabulary.spelling import folded, plain, stemmed


class Kind(IntEnum):
    """From the best name for a concept to the loosest. Models store these numbers."""

    PREFERRED = 0
    LABEL = 1
    # An exact synonym.
    ALTERNATIVE = 2
    HIDDEN = 3
    RELATED = 4
    # The end of the IRI of a concept that has no label.
    SEGMENT = 5
    # Synonyms that mean less than the concept, and more.
    NARROW = 6
    BROAD = 7


LABEL_PROPERTIES = {
    "skos:prefLabel": Kind.PREFERRED,
    "rdfs:label": Kind.LABEL,
    "skos:altLabel": Kind.ALTERNATIVE,
    "oboInOwl:hasExactSynonym": Kind.ALTERNATIVE,
    # "alternative term", as in FoodOn.
    "IAO:0000118": Kind.ALTERNATIVE,
    "skos:hiddenLabel": Kind.HIDDEN,
    "oboInOwl:hasSynonym": Kind.RELATED,
    "oboInOwl:hasRelatedSynonym": Kind.RELATED,
    "oboInOwl:hasNarrowSynonym": Kind.NARROW,
    "oboInOwl:hasBroadSynonym": Kind.BROAD,
}
# Each leads to a node that holds the text, and says the same as the SKOS property of that name.
XL_PROPERTIES = {
    "skosxl:prefLabel": Kind.PREFERRED,
    "skosxl:altLabel": Kind.ALTERNATIVE,
    "skosxl:hiddenLabel": Kind.HIDDEN,
}


class Label(NamedTuple):
    kind: Kind
    # Empty for a label with no tag.
    language: str
    text: str


def is_in(language: str, languages: Sequence[str]) -> bool:
    """Whether a tag is in one of these languages, whatever the region of either. No tag is in every language."""
    return not language or any(language.partition("-")[0] == wanted.partition("-")[0] for wanted in languages)


def hashes(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Models store these, so that texts can be looked up in a mapped file."""
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, texts)), np.uint64)


def text_keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    # A text of punctuation alone, such as "%", has no stem.
    stems = (stem or text for stem, text in zip(stemmed(texts), texts, strict=True))
    return hashes(stems)


@dataclass(frozen=True)
class Labels:
    """Parallel columns, ordered by concept, kind, language and text."""

    rows: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    # Positions in `tags`.
    languages: NDArray[np.uint16]
    tags: list[str]
    texts: list[str]

    def __getitem__(self, position: int) -> Label:
        return Label(Kind(self.kinds[position]), self.tags[self.languages[position]], self.texts[position])

    def positions(self, row: int) -> range:
        return range(*self.rows.searchsorted(np.array([row, row + 1], np.int32)))

    def of(self, row: int) -> list[Label]:
        return [self[position] for position in self.positions(row)]

    def entries(self, iris: Sequence[str], among: NDArray[np.intp] | None = None) -> list[tuple[str, int, str, str]]:
        """Each label as its concept's IRI, its kind, its language and its text."""
        chosen = np.arange(len(self.texts)) if among is None else among
        concepts = map(iris.__getitem__, self.rows[chosen].tolist())
        languages = map(self.tags.__getitem__, self.languages[chosen].tolist())
        texts = map(self.texts.__getitem__, chosen.tolist())
        return list(zip(concepts, self.kinds[chosen].tolist(), languages, texts, strict=True))

    def within(self, languages: Sequence[str]) -> NDArray[np.bool_]:
        return np.array([is_in(tag, languages) for tag in self.tags], bool)[self.languages]


@dataclass(frozen=True)
class LabelIndex:
    """The sorted hashes of the labels' stems, which can be searched straight from a mapped file."""

    keys: NDArray[np.uint64]
    positions: NDArray[np.int32]

    @classmethod
    def of(cls, labels: Labels) -> "LabelIndex":
        keys = text_keys(labels.texts)
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], order.astype(np.int32))

    def find(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, the positions of the labels that have its stem."""
        keys = text_keys(texts)
        spans = zip(self.keys.searchsorted(keys).tolist(), self.keys.searchsorted(keys, "right").tolist(), strict=True)
        return [self.positions[start:end].tolist() for start, end in spans]


def closest(text: str, languages: Sequence[str], found: Sequence[Label]) -> list[int]:
    """Which of the labels that share a text's stem it means: those in its language, then those spelled most like it."""
    if len(found) < 2:
        return list(range(len(found)))
    fold, *folds = folded([text, *(label.text for label in found)])
    distances = [
        (not is_in(label.language, languages), label_fold != fold, plain(label.text) != plain(text))
        for label, label_fold in zip(found, folds, strict=True)
    ]
    return [position for position, distance in enumerate(distances) if distance == min(distances)]
