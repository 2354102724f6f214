"""What names are linked to: any labelled targets, indexed by their words and by their meanings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from foodkg_store.linking.names.background import background
from foodkg_store.linking.words import Words
from foodkg_store.numeric.encoder import Encoder
from foodkg_store.numeric.exact import Matrix, Rows
from foodkg_store.numeric.joining import pooled, unit
from foodkg_store.numeric.neighbours import NeighbourIndex
from foodkg_store.numeric.ragged import Multimap
from foodkg_store.numeric.trigrams import TrigramIndex
from foodkg_store.vectors.languages import detected_language
from foodkg_store.vocabulary.labels import Kind, Label, Labels
from foodkg_store.vocabulary.spelling import plain

# Rarities in a small vocabulary are taken as if it had so many more concepts.
RARITY_SMOOTHING = 100
ASIDE_WEIGHT = 0.4
MAX_LABELS_PER_WORD = 1000
LABELS_PER_WORD_VECTOR = 4
MAX_DETECTED_LABELS = 5000
PROBE_NOUNS, PROBE_RIDGE = 400, 3.0
GENERATIONS, OWN_SHARE, MAX_PARENTS = 4, 0.4, 3
NO_HIERARCHY = np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class FoodProbe:
    """A ridge regression that tells WordNet's foods from its other nouns, by an encoder's vectors."""

    mean: Matrix
    direction: Matrix

    @classmethod
    def fit(cls, encoder: Encoder) -> Self:
        known = background()
        groups = sorted(known.foods - known.others - known.sources), sorted(known.others - known.foods)
        foods, others = (group[:: len(group) // PROBE_NOUNS][:PROBE_NOUNS] for group in groups)
        vectors = encoder.encode_anew([known.written[stem] for stem in foods + others])
        mean = vectors.mean(axis=0)
        centred = (vectors - mean).astype(float)
        gram = centred.T @ centred + PROBE_RIDGE * np.eye(len(mean))
        return cls(mean, np.linalg.solve(gram, centred[: len(foods)].sum(axis=0)).astype(np.float32))

    def edibility(self, vectors: Matrix) -> Matrix:
        return np.asarray(np.vecdot(vectors, self.direction) - self.mean @ self.direction + 0.5)

    def above_chance(self, cosines: NDArray[np.floating]) -> NDArray[np.floating]:
        """Encoders differ in the cosine that they give to unrelated texts. Here it is 0."""
        chance = self.mean @ self.mean
        return np.asarray((cosines - chance) / (1 - chance))


class Encoded(NamedTuple):
    # Ascending positions of labels, and a vector for each.
    labels: NDArray[np.int32]
    vectors: Matrix
    neighbours: NeighbourIndex


@dataclass(frozen=True, eq=False)
class Meanings:
    encoder: Encoder
    # Whether the encoder knows a language.
    understands: Callable[[str], bool]
    probe: FoodProbe
    # The vectors of a model stay in its mapped file, so those of further labels are a part of their own.
    parts: tuple[Encoded, ...] = ()

    def with_labels(self, labels: Sequence[Label], first: int) -> "Meanings":
        chosen = [at for at, label in enumerate(labels) if self.understands(label.language)]
        vectors = self.encoder.encode([plain(labels[at].text) for at in chosen])
        part = Encoded(np.array(chosen, np.int32) + first, vectors, NeighbourIndex(vectors))
        return replace(self, parts=(*self.parts, part)) if chosen else self

    def of(self, labels: Rows) -> Matrix:
        """Zeros for a label that the encoder has not read."""
        vectors = np.zeros((len(labels), self.encoder.dimensions), np.float32)
        for part in self.parts:
            rows = np.minimum(part.labels.searchsorted(labels.astype(np.int32)), len(part.labels) - 1)
            is_held = part.labels[rows] == labels
            vectors[is_held] = part.vectors[rows[is_held]]
        return vectors


@dataclass(frozen=True, eq=False)
class WordIndex:
    """The labels' words, weighted by their rarity among the concepts."""

    words: Words
    rarity: NDArray[np.float64]
    # How much of its label each word makes up.
    shares: NDArray[np.float32]
    # By word, and then the greatest share first.
    order: Rows
    by_key: Multimap

    @classmethod
    def of(cls, words: Words, concepts: NDArray[np.int32], concept_count: int) -> Self:
        shape = len(words.stems), concept_count
        held = csr_array((np.ones(len(words.ids), bool), (words.ids, concepts[words.owners])), shape)
        most = 2 * (concept_count + RARITY_SMOOTHING)
        rarity = np.log(most / (2 * np.diff(held.indptr) + 1)) / np.log(most)
        weights = rarity[words.ids] * np.where(words.is_aside, ASIDE_WEIGHT, 1)
        shares = (weights / np.bincount(words.owners, weights)[words.owners]).astype(np.float32)
        order = np.argsort(words.ids + (1 - shares.astype(float)) / 2, kind="stable")
        bracketed = np.flatnonzero(words.bare_keys != words.keys)
        keys, labels = np.r_[words.keys, words.bare_keys[bracketed]], np.r_[np.arange(len(words.keys)), bracketed]
        return cls(words, rarity, shares, order, Multimap.of(keys, labels))

    @cached_property
    def spellings(self) -> TrigramIndex:
        return TrigramIndex(self.words.stems)

    def postings(self, is_wanted: NDArray[np.bool_], limit: int) -> csr_array:
        """For each word, its weight in the first of the wanted labels that hold it. A label's weights have length 1."""
        words = self.words
        order = self.order[is_wanted[words.owners[self.order]]]
        counts = np.bincount(words.ids[order], minlength=len(words.stems))
        order = order[np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts) < limit]
        weights = self.shares[order] / np.sqrt(np.bincount(words.owners, self.shares**2))[words.owners[order]]
        starts = np.r_[0, np.cumsum(np.minimum(counts, limit))]
        return csr_array((weights, words.owners[order], starts), (len(words.stems), len(words.keys)))


@dataclass(frozen=True, eq=False)
class TargetIndex:
    """A concept is its position in `iris`, and a label its position in `labels`."""

    iris: Sequence[str]
    labels: Labels
    # Rows of (child, parent).
    hierarchy: NDArray[np.int32]
    # Those of a name without a tag.
    languages: Sequence[str]
    lexical: WordIndex
    meanings: Meanings | None
    # For each concept, from about 0 to 1: "Turkey meat" is a food, and "Turkeys" and "Turkey" are not.
    edibility: NDArray[np.float32]
    # The first concepts' vectors in a trained space, if there is one.
    places: Matrix
    # For each label, whether it may be linked to.
    is_offered: NDArray[np.bool_]

    @classmethod
    def build(
        cls,
        labelled: Mapping[str, Sequence[Label]],
        languages: Sequence[str] = ("en",),
        encoder: Encoder | None = None,
        understands: Callable[[str], bool] = lambda _: True,
    ) -> "TargetIndex":
        """Of any things that have labels, such as the rows of a table. It needs no model."""
        nothing = Labels(np.empty(0, np.int32), np.empty(0, np.uint8), np.empty(0, np.uint16), [], [])
        meanings = Meanings(encoder, understands, FoodProbe.fit(encoder)) if encoder else None
        lexical = WordIndex.of(Words.of([]), nothing.rows, 0)
        none = np.empty(0, np.float32)
        empty = cls([], nothing, NO_HIERARCHY, languages, lexical, meanings, none, none[:, None], none > 0)
        index = empty.with_labels(labelled)
        if not index.meanings:
            return index
        # The trained space of a flat list would be that of its labels.
        vectors, rows = index.meanings.of(np.arange(len(index.labels.rows))), index.labels.rows
        return replace(index, places=pooled(vectors, rows, np.ones(len(rows)), len(index.iris)))

    def with_labels(self, labelled: Mapping[str, Sequence[Label]]) -> "TargetIndex":
        """With further labels, of its own concepts or of new ones."""
        old, rows = self.labels, dict(self.rows)
        owners = [rows.setdefault(iri, len(rows)) for iri in sorted(labelled) for _ in labelled[iri]]
        added = [label for iri in sorted(labelled) for label in labelled[iri]]
        tags = {tag: at for at, tag in enumerate(dict.fromkeys([*old.tags, *(label.language for label in added)]))}
        labels = Labels(
            np.r_[old.rows, np.array(owners, np.int32)],
            np.r_[old.kinds, np.array([label.kind for label in added], np.uint8)],
            np.r_[old.languages, np.array([tags[label.language] for label in added], np.uint16)],
            list(tags),
            old.texts + [label.text for label in added],
        )
        words = self.lexical.words.followed_by(Words.of([label.text for label in added]))
        meanings = self.meanings and self.meanings.with_labels(added, len(old.texts))
        own = edibility(labels, len(rows), NO_HIERARCHY, meanings, first_label=len(old.texts))
        return TargetIndex(
            list(rows),
            labels,
            self.hierarchy,
            self.languages,
            WordIndex.of(words, labels.rows, len(rows)),
            meanings,
            np.r_[self.edibility, own[len(self.iris) :]],
            self.places,
            np.r_[self.is_offered, np.ones(len(added), bool)],
        )

    @cached_property
    def rows(self) -> dict[str, int]:
        return {iri: row for row, iri in enumerate(self.iris)}

    @cached_property
    def parents(self) -> Multimap:
        return Multimap.of(self.hierarchy[:, 0].astype(np.int64), self.hierarchy[:, 1].astype(np.intp))

    def ancestors(self, concepts: Rows, steps: int) -> tuple[Rows, Rows, Rows]:
        """The position of a concept, one of its ancestors, and how many generations lie between the two."""
        climbing, found = np.arange(len(concepts)), []
        for step in range(steps):
            at, concepts = self.parents.find(concepts, MAX_PARENTS)
            climbing = climbing[at]
            found.append([climbing, concepts, np.full(len(at), step)])
        below, above, between = np.hstack(found)
        firsts = np.unique(below * len(self.iris) + above, return_index=True)[1]
        return below[firsts], above[firsts], between[firsts]

    @cached_property
    def is_linkable(self) -> NDArray[np.bool_]:
        """For each concept, whether it is offered."""
        return np.asarray(np.bincount(self.labels.rows, self.is_identity, len(self.iris)) > 0)

    @cached_property
    def linkable_count(self) -> int:
        return int(self.is_linkable.sum())

    @cached_property
    def organisms(self) -> NDArray[np.float32]:
        """For each concept, from 0 to 1, how far its name and its ancestors' say that it is a plant or an animal."""
        words = self.lexical.words
        labels = words.owners[words.is_organism & (words.is_head | words.is_last)]
        own = np.bincount(self.labels.rows[labels], minlength=len(self.iris)) > 0
        return _inherited(own.astype(float), self.hierarchy)

    @cached_property
    def child_counts(self) -> Rows:
        return np.bincount(self.hierarchy[:, 1], minlength=len(self.iris))

    @cached_property
    def is_identity(self) -> NDArray[np.bool_]:
        """A broad or related synonym suggests its concept, but is not a name of it."""
        return np.asarray(self.is_offered & ~np.isin(self.labels.kinds, [Kind.RELATED, Kind.BROAD]))

    @cached_property
    def postings(self) -> csr_array:
        return self.lexical.postings(self.is_offered, MAX_LABELS_PER_WORD)

    def labels_in(self, languages: Sequence[str]) -> tuple[NDArray[np.bool_], Multimap]:
        """Whether each label is in these languages; and each concept's labels, the best in them first."""
        if (key := tuple(languages)) not in self._by_languages:
            is_native, chosen = self.labels.within(languages), np.flatnonzero(self.is_identity)
            rows = self.labels.rows[chosen].astype(np.int64)
            order = np.lexsort((self.labels.kinds[chosen], ~is_native[chosen], rows))
            self._by_languages[key] = is_native, Multimap(rows[order], chosen[order])
        return self._by_languages[key]

    def coverage(self, language: str) -> float:
        """The share of the offered concepts that have a label in this language."""
        is_native, labels = self.labels_in([language])
        firsts = labels.values[np.diff(labels.keys, prepend=-1) > 0]
        if language != self._untagged_language:
            is_native = is_native & ~self.labels.within(())
        return float(is_native[firsts].sum() / max(len(firsts), 1))

    @cached_property
    def _untagged_language(self) -> str:
        """Labels without a tag match in every language, but they are written in one."""
        untagged = np.flatnonzero(self.labels.within(()) & (self.labels.kinds != Kind.SEGMENT))
        detected = detected_language([self.labels.texts[at] for at in untagged[:MAX_DETECTED_LABELS]])
        return detected or ("en" if "en" in self.languages else self.languages[0])

    def nearest(self, vectors: Matrix, k: int) -> Rows:
        """For each vector, the k offered labels that are nearest to it in each part of the meanings."""
        found = [part.labels[part.neighbours.search(vectors, k, among)[0]] for part, among in self._searched]
        return np.hstack([np.empty((len(vectors), 0), np.intp), *found])

    def word_vectors(self, meanings: Meanings, words: Rows) -> Matrix:
        """A word means what the labels do of which it makes up most. So no word of a label need be encoded."""
        weights = self._word_labels[words].power(3)
        labels, columns = np.unique(weights.indices, return_inverse=True)
        return unit(csr_array((weights.data, columns, weights.indptr), (len(words), len(labels))) @ meanings.of(labels))

    @cached_property
    def _by_languages(self) -> dict[tuple[str, ...], tuple[NDArray[np.bool_], Multimap]]:
        return {}

    @cached_property
    def _searched(self) -> list[tuple[Encoded, Rows | None]]:
        masks = [(part, self.is_offered[part.labels]) for part in (self.meanings.parts if self.meanings else ())]
        return [(part, None if mask.all() else np.flatnonzero(mask)) for part, mask in masks if mask.any()]

    @cached_property
    def _word_labels(self) -> csr_array:
        is_encoded = np.zeros(len(self.is_offered), bool)
        for part, among in self._searched:
            is_encoded[part.labels if among is None else part.labels[among]] = True
        return self.lexical.postings(is_encoded, LABELS_PER_WORD_VECTOR).astype(np.float32)


def edibility(
    labels: Labels, count: int, hierarchy: NDArray[np.int32], meanings: Meanings | None, first_label: int = 0
) -> NDArray[np.float32]:
    totals, weights = np.zeros(count), np.zeros(count)
    for part in meanings.parts if meanings else ():
        if meanings and part.labels[0] >= first_label:
            is_name = labels.kinds[part.labels] <= Kind.LABEL
            totals += np.bincount(labels.rows[part.labels], is_name * meanings.probe.edibility(part.vectors), count)
            weights += np.bincount(labels.rows[part.labels], is_name, count)
    return _inherited(np.where(weights > 0, totals / np.maximum(weights, 1), 0.5), hierarchy)


def _inherited(own: NDArray[np.floating], hierarchy: NDArray[np.int32]) -> NDArray[np.float32]:
    """A concept's ancestors say more than its own name: "Chickens" are birds, however tasty."""
    (child, parent), count, inherited = hierarchy.T, len(own), own
    parent_counts = np.bincount(child, minlength=count)
    for _ in range(GENERATIONS):
        above = np.bincount(child, inherited[parent], count) / np.maximum(parent_counts, 1)
        inherited = np.where(parent_counts > 0, OWN_SHARE * own + (1 - OWN_SHARE) * above, own)
    return inherited.astype(np.float32)
