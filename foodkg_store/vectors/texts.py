"""Gives any text a vector: its concept's if it is a label, or else one from its meaning and the labels most like it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal

from foodkg_store.core.cache import Cache
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import ANCHOR_FLOOR, ANCHORS, anchored, is_placed, unit
from foodkg_store.vectors.word_vectors import WordVectors
from foodkg_store.vocabulary.labels import is_in
from foodkg_store.vocabulary.spelling import plain, stemmed

with deferred_imports():
    from foodkg_store.numeric.trigrams import TrigramIndex

if TYPE_CHECKING:
    from foodkg_store.vectors.model import Space

Vector: TypeAlias = NDArray[np.float32]

# About 50 MB of vectors.
MAX_REMEMBERED = 20_000
# The encoder reads less than this.
MAX_CHARACTERS = 2000
# Texts that share no more than a syllable score lower.
MIN_SPELLING_COSINE = 0.35


class Placed(NamedTuple):
    # None for a thing that is unknown.
    vector: Vector | None
    # The concepts that the thing is, or whose label it is. The first of them lends its vector.
    rows: Sequence[int] = ()


UNKNOWN = Placed(None)


def _shortened(text: Literal) -> Literal:
    return Literal(text.value[:MAX_CHARACTERS], language=text.language) if len(text.value) > MAX_CHARACTERS else text


class TextPlacer:
    """What it computes depends on the model alone, and so is remembered from one state of the store to the next."""

    def __init__(self, space: "Space") -> None:
        self._space = space
        self._remembered: Cache[Literal, Placed] = Cache(MAX_REMEMBERED)

    def place(self, texts: Sequence[Literal]) -> list[Placed]:
        return self._remembered.get_many(map(_shortened, texts), self._place_anew)

    def _place_anew(self, texts: list[Literal]) -> list[Placed]:
        placed = self._as_labels(texts)
        placed |= self.as_free_texts([text for text in texts if text not in placed])
        return [placed[text] for text in texts]

    def as_free_texts(self, texts: Sequence[Literal]) -> dict[Literal, Placed]:
        """By meaning or spelling, also where a text was a label at training."""
        placed = self._placed([text for text in texts if self._is_foreign(text)], self._by_spelling)
        return placed | self._placed([text for text in texts if placed.get(text, UNKNOWN) is UNKNOWN], self._free)

    def at_once(self, text: Literal) -> Placed:
        """Unknown unless the text is a label or was placed before."""
        return self._remembered.get(text) or self._as_labels([text]).get(text, UNKNOWN)

    def _as_labels(self, texts: Sequence[Literal]) -> dict[Literal, Placed]:
        named = zip(texts, self._space.named(texts), strict=True)
        return {text: Placed(self._space.vectors[rows[0]], rows) for text, rows in named if rows}

    def _is_foreign(self, text: Literal) -> bool:
        """Whether it is in a language that some labels have and the encoder does not know."""
        space = self._space
        is_labelled = bool(text.language) and is_in(text.language or "", space.labels.tags)
        return is_labelled and space.encoder is not None and not space.understands(text.language)

    def _placed(self, texts: list[Literal], vectors_of: Callable[[list[str]], Matrix]) -> dict[Literal, Placed]:
        forms = {text: plain(text.value[:MAX_CHARACTERS]) for text in texts}
        wordy = [form for form in dict.fromkeys(forms.values()) if any(map(str.isalnum, form))]
        vectors = zip(wordy, vectors_of(wordy), strict=True) if wordy else ()
        # A copy, since a view would keep its whole batch in memory.
        placed = {form: Placed(vector.copy()) for form, vector in vectors if vector.any()}
        return {text: placed.get(form, UNKNOWN) for text, form in forms.items()}

    def _free(self, texts: list[str]) -> Matrix:
        """Unit vectors, or zeros for the texts that nothing places."""
        if self.words is None:
            return self._by_labels(texts)
        vectors = self.words.place(texts)
        if len(rest := np.flatnonzero(~is_placed(vectors))):
            vectors[rest] = self._by_labels([texts[at] for at in rest])
        return vectors

    def _by_labels(self, texts: list[str]) -> Matrix:
        space = self._space
        if space.encoder is None:
            return self._by_spelling(texts)
        meanings = space.encoder.encode(texts)
        nearest, cosines = space.label_neighbours.search(meanings, ANCHORS)
        anchors = space.labels.rows[space.encoded[nearest]]
        vectors = anchored(space.vectors, anchors, cosines, ANCHOR_FLOOR)
        if space.text_dimensions:
            # The text lies from those concepts as its meaning lies from their labels'.
            offsets = meanings - anchored(space.label_vectors, nearest, cosines, ANCHOR_FLOOR)
            vectors[:, : space.text_dimensions] += offsets * space.text_share**0.5
        return unit(vectors)

    def _by_spelling(self, texts: list[str]) -> Matrix:
        space = self._space
        if not space.labels.texts:
            return np.zeros((len(texts), space.vectors.shape[1]), np.float32)
        nearest, cosines = self._trigrams.search(stemmed(texts), ANCHORS)
        vectors = unit(anchored(space.vectors, space.labels.rows[nearest], cosines, 0))
        vectors[cosines[:, 0] < MIN_SPELLING_COSINE] = 0
        return vectors

    @cached_property
    def words(self) -> WordVectors | None:
        return WordVectors.read(self._space.saved)

    @cached_property
    def _trigrams(self) -> "TrigramIndex":
        return TrigramIndex(stemmed(self._space.labels.texts))
